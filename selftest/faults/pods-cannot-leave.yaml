# One node's pods reach every node, but no other host.
name: pods-cannot-leave
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        chain beyond { type filter hook forward priority 10; iifname "cni0" oifname "eth0" th dport { 6000, 7000 } drop; }
      }
      END
