# A chart that depends on this one under the alias `memcar` has these values under `memcar`.

image:
  # Required: where you pushed the image.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

store:
  # volume: a persistent volume. postgres: one database for any number of replicas. ephemeral: an emptyDir.
  mode: volume
  # Of the volume, or the most that the emptyDir of the other modes may hold.
  size: 5Gi
  # The default is the cluster's.
  storageClass: ""
  # A PersistentVolumeClaim of your own, in place of a new one.
  existingClaim: ""
  postgresUrl: {secret: "", key: url}

# Each lets through values that otherwise fail to render.
allow:
  # Memory ends with the pod.
  memoryLoss: false
  # Each replica has a memory of its own.
  splitUsers: false
  # An upgrade moves to another store, and leaves the old one's memory behind.
  storeChange: false

api:
  port: 7411
  # The agent calls over a Unix socket in a shared volume. The agent needs the same user or group.
  socket: false
  # Listen on the pod's address too. Needs tokens or client certificates.
  expose: false
  # A TOML file of bearer tokens.
  tokens: {secret: "", key: tokens.toml}
  # A Secret with tls.crt and tls.key. With verifyClients, its ca.crt must have signed every caller's certificate.
  tls: {secret: "", verifyClients: false}

# Probes and metrics.
adminPort: 7412
# For the admin port and an exposed API. In an IPv6 cluster, "[::]".
bindAddress: 0.0.0.0

policy:
  # The policy file's text. A change reaches running pods without a restart.
  toml: ""
  # Or a ConfigMap of your own, with the key policy.toml.
  configMap: ""

documents:
  # The source of a volume with documents, such as {configMap: {name: handbook}}.
  volume: {}
  collection: mounted
  tenant: ""

embedder:
  # minilm (in the image), none, or the URL of an OpenAI-compatible endpoint.
  source: minilm
  model: ""
  apiKey: {secret: "", key: api-key}

llm:
  url: ""
  model: ""
  apiKey: {secret: "", key: api-key}

# More variables, as in a container: other MEMCAR_* settings, and OTEL_*.
env: []

# docs/figures.md has the measurements. The cache sizes itself to the memory limit.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

# Needs the Prometheus Operator.
podMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Closes every port of the pod, the agent's too, but for what is listed here.
networkPolicy:
  enabled: false
  # The peers that may reach the admin port. The kubelet always may.
  metricsFrom: []
  # More ingress rules.
  ingress: []
