# The images are REGISTRY/kubeleague-operator:TAG and REGISTRY/kubeleague-trainer:TAG,
# as `make images` names them.
image:
  registry: localhost
  # If empty, the chart's appVersion is used.
  tag: ""
  # pullPolicy and pullSecrets apply to the operator's pod and to the pods of every League.
  pullPolicy: IfNotPresent
  # The names of image pull Secrets. They must exist in each namespace that has Leagues.
  pullSecrets: []

# Limits the operator to one namespace. If empty, it runs the Leagues of all namespaces.
watchNamespace: ""

crds:
  # Set to false if you apply crds/ yourself, or if another Helm release owns the CRDs.
  install: true

networkPolicies:
  # Gives each League and Tournament a NetworkPolicy, so that only its own pods can reach Ray's ports.
  enabled: true

# Set to false on OpenShift, or wherever the platform assigns the user and group ids of pods.
setUserIds: true

# The seconds between two refreshes of a running League's status, from 1 to 30. Each is a write to the API server.
statusSeconds: 5

dashboards:
  # Installs the Grafana dashboards as a ConfigMap. Grafana's sidecar finds it by these labels.
  enabled: true
  labels: {grafana_dashboard: "1"}
  annotations: {}

# podMonitor and alerts need the Prometheus Operator's CRDs.
# Set their labels to those that your Prometheus selects.
podMonitor:
  enabled: false
  labels: {}
  interval: 15s
alerts:
  enabled: false
  labels: {}

# Trained players to serve over HTTP. Each entry gets a Deployment, a Service and a Secret with a token.
# docs/serving.md describes the fields. For example:
#   - {name: champion, store: league/connect-four, player: best, follow: true}
servers: []

# resources, nodeSelector and tolerations apply to the operator's pod.
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 512Mi}
nodeSelector: {}
tolerations: []
