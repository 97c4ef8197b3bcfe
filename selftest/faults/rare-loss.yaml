# One node loses one in forty of the datagrams that its pods send to a Service.
name: rare-loss
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        chain passing { type filter hook forward priority 10; iifname "cni0" ct status dnat udp dport 6000 numgen inc mod 40 39 drop; }
      }
      END
