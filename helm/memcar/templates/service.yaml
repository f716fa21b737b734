{{- if or .Values.agent.port .Values.memcar.api.expose }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "agent.selector" . | nindent 4 }}
spec:
  selector:
    {{- include "agent.selector" . | nindent 4 }}
  ports:
    {{- with .Values.agent.port }}
    - {name: agent, port: {{ . }}}
    {{- end }}
    {{- if .Values.memcar.api.expose }}
    - {name: memcar-api, port: {{ .Values.memcar.api.port }}}
    {{- end }}
{{- end }}
