# What `netdrill agent-image --push` put in your registry.
image: ""
# Secrets in the monitor's namespace, each as {name: ...}.
imagePullSecrets: []

# How often the canary moves.
interval: 15s
# How long a node may take to follow a move. One that takes longer is lagging.
deadline: 5s
# How long a node must be seen not to follow, to be stale.
staleAfter: 20s

# Services of your own to which every node must be able to connect, each as namespace/name.
watch: []

# Probe from each node's own network too. Those pods need the Pod Security level "privileged", for that alone.
hostNetwork: false

priorityClassName: ""
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532 # null where the platform chooses the user
  seccompProfile:
    type: RuntimeDefault

agent:
  nodeSelector:
    kubernetes.io/os: linux
  tolerations:
    - operator: Exists
  resources:
    requests: {cpu: 10m, memory: 20Mi}
    limits: {cpu: 250m, memory: 48Mi}

backend:
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  resources:
    requests: {cpu: 25m, memory: 20Mi}
    limits: {cpu: "1", memory: 128Mi}

controller:
  # One leads. The other takes over if that one's node is what breaks.
  replicas: 2
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  resources:
    requests: {cpu: 25m, memory: 64Mi}
    limits: {cpu: "2", memory: 2Gi} # twice what 5,000 agents take

# A PodMonitor and a PrometheusRule. Without them, Prometheus can find the controller by its prometheus.io annotations.
prometheusOperator:
  enabled: false
  labels: {}

# A ConfigMap with the dashboard, for Grafana's sidecar.
grafana:
  enabled: false
  labels:
    grafana_dashboard: "1"
