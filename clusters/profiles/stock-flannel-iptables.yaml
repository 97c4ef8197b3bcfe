# Kubernetes' own timings, under which one node's loss takes six minutes to play out.
name: stock-flannel-iptables
extends: flannel-iptables
timings:
  minSyncPeriod: 1s
  syncPeriod: 30s
  nodeLease: 40s
  nodeStatusUpdate: 10s
  nodeMonitorPeriod: 5s
  nodeMonitorGrace: 50s
  taintInterval: 10s
  toleration: 300s
