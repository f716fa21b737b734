# More than one needs memcar.store.mode=postgres.
replicas: 1

agent:
  # Required, with its tag. It finds the sidecar in MEMCAR_ADDRESS.
  image: ""
  command: []
  args: []
  env: []
  envFrom: []
  # With a port, the agent gets a Service.
  port: 0
  resources: {}
  readinessProbe: {}
  livenessProbe: {}
  # /tmp can always be written.
  readOnlyRootFilesystem: true
  volumeMounts: []

pod:
  labels: {}
  annotations: {}
  # Of both containers. fsGroup lets them write to a new volume.
  securityContext:
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
  # Without one, no API token is mounted.
  serviceAccountName: ""
  imagePullSecrets: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  volumes: []

# A ConfigMap with the dashboard, for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

# The sidecar's values, which memcar-sidecar/values.yaml lists.
memcar: {}
