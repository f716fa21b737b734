{{/*
The parts of a pod. Every template takes one dict, which describes the workload:
  root      the chart's context
  kind      Deployment or StatefulSet
  replicas  the most pods that it may have, an autoscaler's maximum included
  strategy  a Deployment's strategy type
*/}}

{{/* An item of initContainers. It sets no user, so the pod's holds, or else the image's. */}}
{{- define "memcar.container" -}}
{{- include "memcar.check" . -}}
{{- $values := .root.Values.memcar -}}
- name: memcar
  image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Subcharts.memcar.Chart.AppVersion) | quote }}
  imagePullPolicy: {{ $values.image.pullPolicy }}
  restartPolicy: Always
  args: [serve]
  env:
    {{- include "memcar.settings" . | trim | nindent 4 }}
    {{- with $values.env }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  ports:
    - {name: memcar-admin, containerPort: {{ $values.adminPort }}}
    {{- if $values.api.expose }}
    - {name: memcar-api, containerPort: {{ $values.api.port }}}
    {{- end }}
  {{- /* The agent starts once this passes. A large store may take minutes to recover. */}}
  startupProbe:
    httpGet: {path: /readyz, port: {{ $values.adminPort }}}
    periodSeconds: 1
    failureThreshold: 300
  readinessProbe:
    httpGet: {path: /readyz, port: {{ $values.adminPort }}}
    timeoutSeconds: 5
  livenessProbe:
    httpGet: {path: /livez, port: {{ $values.adminPort }}}
    timeoutSeconds: 5
    failureThreshold: 6
  resources:
    {{- toYaml $values.resources | nindent 4 }}
  securityContext:
    {{- include "memcar.restricted" . | nindent 4 }}
    readOnlyRootFilesystem: true
  terminationMessagePolicy: FallbackToLogsOnError
  volumeMounts:
    - {name: memcar-data, mountPath: /var/lib/memcar}
    - {name: memcar-policy, mountPath: /etc/memcar/policy, readOnly: true}
    {{- if $values.api.tokens.secret }}
    - {name: memcar-tokens, mountPath: /etc/memcar/tokens, readOnly: true}
    {{- end }}
    {{- if $values.api.tls.secret }}
    - {name: memcar-tls, mountPath: /etc/memcar/tls, readOnly: true}
    {{- end }}
    {{- if $values.documents.volume }}
    - {name: memcar-documents, mountPath: /etc/memcar/documents, readOnly: true}
    {{- end }}
    {{- include "memcar.agentVolumeMounts" . | nindent 4 }}
{{- end }}

{{/* Items of volumes. */}}
{{- define "memcar.volumes" -}}
{{- $values := .root.Values.memcar -}}
- name: memcar-policy
  configMap: {name: {{ $values.policy.configMap | default (include "memcar.name" .) | quote }}}
{{- if ne $values.store.mode "volume" }}
- name: memcar-data
  emptyDir: {sizeLimit: {{ $values.store.size }}}
{{- else if include "memcar.claimName" . }}
- name: memcar-data
  persistentVolumeClaim: {claimName: {{ include "memcar.claimName" . | quote }}}
{{- end }}
{{- if $values.api.socket }}
- name: memcar-socket
  emptyDir: {medium: Memory, sizeLimit: 1Mi}
{{- end }}
{{- with $values.api.tokens.secret }}
- name: memcar-tokens
  secret: {secretName: {{ quote . }}}
{{- end }}
{{- with $values.api.tls.secret }}
- name: memcar-tls
  secret: {secretName: {{ quote . }}}
{{- end }}
{{- with $values.documents.volume }}
- name: memcar-documents
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* Items of a StatefulSet's volumeClaimTemplates. */}}
{{- define "memcar.volumeClaimTemplates" -}}
{{- if and (eq .root.Values.memcar.store.mode "volume") (not (include "memcar.claimName" .)) -}}
- metadata: {name: memcar-data}
  spec:
    {{- include "memcar.claimSpec" . | nindent 4 }}
{{- end }}
{{- end }}

{{/* Labels of the pod, by which the PodMonitor and the NetworkPolicy find it. */}}
{{- define "memcar.podLabels" -}}
memcar/release: {{ .root.Release.Name | quote }}
{{- end }}

{{/* Items of the agent's env. */}}
{{- define "memcar.agentEnv" -}}
{{- $api := .root.Values.memcar.api -}}
- name: MEMCAR_ADDRESS
  value: {{ if $api.socket }}unix:{{ include "memcar.socket" . }}{{ else }}127.0.0.1:{{ $api.port }}{{ end }}
{{- end }}

{{/* Items of the agent's volumeMounts. */}}
{{- define "memcar.agentVolumeMounts" -}}
{{- if .root.Values.memcar.api.socket -}}
- {name: memcar-socket, mountPath: {{ include "memcar.socket" . | dir }}}
{{- end }}
{{- end }}

{{/* What the restricted Pod Security Standard asks of a container's securityContext. */}}
{{- define "memcar.restricted" -}}
runAsNonRoot: true
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "memcar.socket" -}}
/run/memcar/memcar.sock
{{- end }}
