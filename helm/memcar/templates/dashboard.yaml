{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-memcar-dashboard
  labels: {{ toJson .Values.dashboard.labels }}
data:
  memcar.json: {{ .Files.Get "dashboard.json" | quote }}
{{- end }}
