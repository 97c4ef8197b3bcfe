# All that `run`, `during` and `scale` need with --kubeconfig. Bind it to whoever runs them:
#   kubectl create clusterrolebinding netdrill-run --clusterrole netdrill-run --user NAME
# A run's namespaces are new each time, so these rights cannot be limited to them. They amount to those of an administrator.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: netdrill-run
rules:
  # What it makes, and removes again.
  - {apiGroups: [""], resources: [namespaces], verbs: [create, list, delete]}
  - {apiGroups: [""], resources: [services], verbs: [create, get, list, watch, update, patch, delete]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [create, list, watch, delete, deletecollection]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [create, patch, deletecollection]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [create, get]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [create, list, watch, update, delete, deletecollection]}
  # How it gives its clients their orders.
  - {apiGroups: [""], resources: [pods/exec], verbs: [create, get]}
  # What it only reads.
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [""], resources: [serviceaccounts], resourceNames: [default], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [coredns, kube-proxy], verbs: [get]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
