# flannel's VXLAN overlay with kube-proxy in nftables mode.
name: flannel-nftables
extends: flannel-iptables
proxyMode: nftables
