# Three control planes, each with etcd, behind HAProxy.
name: ha-flannel-iptables
extends: flannel-iptables
nodes:
  controlPlanes: 3
timings:
  # Heartbeats fail while etcd elects a leader and the balancer drops the lost API server. Survivors must outlast that.
  nodeMonitorGrace: 20s
