# What `netdrill matrix` runs when no profile is chosen, and what the workflows run and gate on.
# flannel-ipvs is left to `make test-stock`, which brings a kernel that has IPVS.
- profile: flannel-iptables
- profile: flannel-nftables
- profile: ptp-nftables-dual
- profile: ptp-nftables-ipv6
- profile: cilium-iptables
- profile: cilium-ebpf
- profile: ha-flannel-iptables
  only: [node-loss/control-plane]
- profile: stock-flannel-iptables
  only: [node-loss/kill]
# These are tried, but do not gate.
- {profile: kindnet-iptables, notYetRun: true}
- {profile: kindnet-ipvs, notYetRun: true}
- {profile: calico-iptables, notYetRun: true}
