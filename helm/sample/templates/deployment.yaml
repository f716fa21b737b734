{{- $memcar := dict "root" . "kind" "Deployment" "replicas" .Values.replicas "strategy" .Values.strategy }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: {{ .Values.strategy }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        {{- include "memcar.podLabels" $memcar | nindent 8 }}
    spec:
      securityContext:
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
      initContainers:
        {{- include "memcar.container" $memcar | nindent 8 }}
      containers:
        - name: agent
          image: {{ .Values.image }}
          env:
            {{- include "memcar.agentEnv" $memcar | nindent 12 }}
          volumeMounts:
            {{- include "memcar.agentVolumeMounts" $memcar | nindent 12 }}
          securityContext:
            {{- include "memcar.restricted" $memcar | nindent 12 }}
      volumes:
        {{- include "memcar.volumes" $memcar | nindent 8 }}
---
{{ include "memcar.objects" $memcar }}
