# flannel's VXLAN overlay with kube-proxy in iptables mode, timed so that a node's loss plays out in seconds.
name: flannel-iptables
kubernetes: "1.37"
cni:
  name: flannel
proxyMode: iptables
nodes:
  workers: 2
timings:
  minSyncPeriod: 1s
  syncPeriod: 5s
  nodeLease: 8s
  nodeStatusUpdate: 2s
  nodeMonitorPeriod: 1s
  nodeMonitorGrace: 10s
  toleration: 5s
