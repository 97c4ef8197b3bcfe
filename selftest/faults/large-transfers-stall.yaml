# A connection through a Service stalls once it has carried a megabyte.
name: large-transfers-stall
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      nft -f - <<'END'
      table ip site {
        chain leaving {
          type filter hook postrouting priority 50
          meta l4proto tcp ct status dnat ct reply proto-src != 6443 ct bytes > 1000000 counter drop
        }
      }
      END
