# Routed pods with no overlay, in IPv6 alone, with kube-proxy in nftables mode.
name: ptp-nftables-ipv6
extends: ptp-nftables-dual
ipFamily: ipv6
