{{- define "agent.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The keys of .from that .keys names and that are not empty. */}}
{{- define "agent.given" -}}
{{- range $key := .keys }}
{{- with get $.from $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}
