# The images are REGISTRY/kubeleague-operator:TAG and REGISTRY/kubeleague-trainer:TAG,
# as `make images` names them.
image:
  registry: localhost
  # Default: the chart's appVersion.
  tag: ""
  # These two also apply to the pods of every League.
  pullPolicy: IfNotPresent
  # Names of Secrets, which must exist in each namespace that has Leagues.
  pullSecrets: []

# The only namespace whose Leagues are run. Empty means all.
watchNamespace: ""

crds:
  # Turn off if you apply crds/ yourself, or if another release owns them.
  install: true

networkPolicies:
  # One for each League and Tournament, which opens Ray's ports to its own pods alone.
  enabled: true

dashboards:
  # ConfigMaps for Grafana's sidecar, which finds them by these labels.
  enabled: true
  labels: {grafana_dashboard: "1"}
  annotations: {}

# These two need the Prometheus Operator's CRDs, and the labels that your Prometheus selects.
podMonitor:
  enabled: false
  labels: {}
  interval: 15s
alerts:
  enabled: false
  labels: {}

# Policies to serve over HTTP, each with a Deployment, a Service and a token.
# docs/serving.md has the fields.
#   - {name: champion, store: league/connect-four, player: best, follow: true}
servers: []

# The operator's pod.
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 512Mi}
nodeSelector: {}
tolerations: []
