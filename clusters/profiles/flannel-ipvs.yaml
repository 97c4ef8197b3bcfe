# flannel's VXLAN overlay with kube-proxy in IPVS mode, which needs the kernel's ip_vs.
name: flannel-ipvs
extends: flannel-iptables
proxyMode: ipvs
