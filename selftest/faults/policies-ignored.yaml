# The CNI is said to enforce NetworkPolicies, and takes no notice of them.
name: policies-ignored
extends: flannel-iptables
cni:
  enforcesPolicies: true
