# The default profile on six nodes, to show how a run's cost grows.
name: six-nodes
extends: flannel-iptables
nodes:
  workers: 5
