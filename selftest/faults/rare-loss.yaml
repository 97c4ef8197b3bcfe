# One node loses one in fifty of the datagrams that it sends to a Service's backend.
name: rare-loss
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        chain leaving { type filter hook postrouting priority 50; ct status dnat udp dport 6000 numgen inc mod 50 49 drop; }
      }
      END
