# One node's firewall forwards nothing that a hostPort has translated.
name: host-ports-shut
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        chain passing { type filter hook forward priority 10; ct status dnat meta l4proto tcp ct original proto-dst 17100 drop; }
      }
      END
