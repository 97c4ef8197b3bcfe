# One node forwards nothing that comes from outside. Clearing ip_forward would not last: the CNI sets it for each pod.
name: no-forwarding
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: sysctl net.ipv4.conf.eth0.forwarding=0
