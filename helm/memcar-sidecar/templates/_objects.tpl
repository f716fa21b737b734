{{/* The objects beside the workload, as YAML documents. */}}
{{- define "memcar.objects" -}}
{{- $values := .root.Values.memcar -}}
{{- $name := include "memcar.name" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  annotations:
    memcar/store: {{ include "memcar.store" . | quote }}
data:
  policy.toml: {{ quote $values.policy.toml }}
{{- if and (eq $values.store.mode "volume") (eq .kind "Deployment") (not $values.store.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  {{- include "memcar.claimSpec" . | nindent 2 }}
{{- end }}
{{- if $values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $values.podMonitor.labels }}
spec:
  selector:
    matchLabels:
      {{- include "memcar.podLabels" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: memcar-admin, path: /metrics, interval: {{ $values.podMonitor.interval }}}
{{- end }}
{{- if $values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
spec:
  podSelector:
    matchLabels:
      {{- include "memcar.podLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- /* A rule with no peers would let everyone in. */}}
    {{- with $values.networkPolicy.metricsFrom }}
    - from: {{ toJson . }}
      ports: [{port: {{ $values.adminPort }}}]
    {{- end }}
    {{- range $values.networkPolicy.ingress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}

{{- define "memcar.name" -}}
{{ .root.Release.Name }}-memcar
{{- end }}

{{/* The one claim of the workload. Empty when a StatefulSet makes one for each pod. */}}
{{- define "memcar.claimName" -}}
{{ .root.Values.memcar.store.existingClaim | default (ternary (include "memcar.name" .) "" (eq .kind "Deployment")) }}
{{- end }}

{{- define "memcar.claimSpec" -}}
accessModes: [ReadWriteOnce]
resources:
  requests: {storage: {{ .root.Values.memcar.store.size }}}
{{- with .root.Values.memcar.store.storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* Where memory is, in words that the next upgrade compares. */}}
{{- define "memcar.store" -}}
{{- $mode := .root.Values.memcar.store.mode -}}
{{- if ne $mode "volume" }}{{ $mode }}
{{- else }}{{ with include "memcar.claimName" . }}the claim {{ . }}{{ else }}a volume for each pod{{ end }}
{{- end }}
{{- end }}
