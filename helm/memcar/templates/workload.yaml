{{- $kind := ternary "StatefulSet" "Deployment" (eq .Values.memcar.store.mode "volume") }}
{{- $memcar := dict "root" . "kind" $kind "replicas" .Values.replicas "strategy" "RollingUpdate" }}
{{- $agent := .Values.agent }}
{{- $pod := .Values.pod }}
{{- if and $agent.port .Values.memcar.networkPolicy.enabled (not .Values.memcar.networkPolicy.ingress) }}
{{- fail "The NetworkPolicy would close agent.port. Add a rule for it to memcar.networkPolicy.ingress." }}
{{- end }}
apiVersion: apps/v1
kind: {{ $kind }}
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "agent.selector" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "agent.selector" . | nindent 6 }}
  {{- if eq $kind "StatefulSet" }}
  serviceName: {{ .Release.Name | quote }}
  volumeClaimTemplates:
    {{- include "memcar.volumeClaimTemplates" $memcar | nindent 4 }}
  {{- end }}
  template:
    metadata:
      labels:
        {{- include "agent.selector" . | nindent 8 }}
        {{- include "memcar.podLabels" $memcar | nindent 8 }}
        {{- with $pod.labels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- include "agent.given" (dict "from" $pod "keys" (list "annotations")) | indent 6 }}
    spec:
      automountServiceAccountToken: {{ not (empty $pod.serviceAccountName) }}
      {{- include "agent.given" (dict "from" $pod "keys" (list "securityContext" "serviceAccountName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity")) | indent 6 }}
      initContainers:
        {{- include "memcar.container" $memcar | nindent 8 }}
      containers:
        - name: agent
          image: {{ required "Set agent.image to your agent's image." $agent.image | quote }}
          {{- include "agent.given" (dict "from" $agent "keys" (list "command" "args" "envFrom" "resources" "readinessProbe" "livenessProbe")) | indent 10 }}
          env:
            {{- include "memcar.agentEnv" $memcar | nindent 12 }}
            {{- range $agent.env }}
            - {{ toJson . }}
            {{- end }}
          {{- with $agent.port }}
          ports: [{name: agent, containerPort: {{ . }}}]
          {{- end }}
          securityContext:
            {{- include "memcar.restricted" $memcar | nindent 12 }}
            readOnlyRootFilesystem: {{ $agent.readOnlyRootFilesystem }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- include "memcar.agentVolumeMounts" $memcar | nindent 12 }}
            {{- range $agent.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- include "memcar.volumes" $memcar | nindent 8 }}
        {{- range $pod.volumes }}
        - {{ toJson . }}
        {{- end }}
---
{{ include "memcar.objects" $memcar }}
