# Values for Cilium's own chart. Whatever decides how packets are routed is left as Cilium ships it.
image: {override: "${NETDRILL_CNI_IMAGE}", pullPolicy: Never}
kubeProxyReplacement: "${NETDRILL_NO_KUBE_PROXY}"
ipam: {mode: kubernetes}
# This touches only the Services that set trafficDistribution.
loadBalancer: {serviceTopology: true}
# The agent asks the API server directly, so that the pod network does not wait on the proxy under test.
k8sServiceHost: "${NETDRILL_API_HOST}"
k8sServicePort: "${NETDRILL_API_PORT}"

# The chart's own list of capabilities has SYS_RESOURCE, which some engines cannot give.
securityContext: {privileged: true}
# The agent sets two sysctls of the whole machine, one of them until it reboots. So it is shown only the node's own.
extraConfig: {procfs: /host/proc}
extraHostPathMounts:
  - {name: node-sysctls, hostPath: /proc/sys/net, mountPath: /host/proc/sys/net, hostPathType: Directory, readOnly: false}

resources: {requests: {cpu: 200m}}
# Every node's return waits for these.
startupProbe: {periodSeconds: 1, failureThreshold: 600}
readinessProbe: {periodSeconds: 1, failureThreshold: 90}
operator:
  image: {override: "${NETDRILL_CNI_OPERATOR_IMAGE}", pullPolicy: Never}
  replicas: 1
  # Off the workers, which scenarios break.
  nodeSelector: {node-role.kubernetes.io/control-plane: ""}

# These take no part in Services.
l7Proxy: false
envoy: {enabled: false}
hubble: {enabled: false}
healthChecking: false
endpointHealthChecking: {enabled: false}
