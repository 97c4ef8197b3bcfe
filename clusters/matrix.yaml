# What `netdrill matrix` runs when no profile is chosen, and what the workflows run and gate on.
- profile: flannel-iptables
- profile: flannel-nftables
- profile: ha-flannel-iptables
  only: [node-loss/control-plane]
- profile: stock-flannel-iptables
  only: [node-loss/kill]
