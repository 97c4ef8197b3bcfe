# Of two queries that leave one socket together, the second is lost, as in kubernetes#56903.
name: five-second-dns
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      nft -f - <<'END'
      table ip site {
        chain arriving {
          type filter hook prerouting priority -150
          ip daddr 10.96.0.10 udp dport 53 ct state new ct status confirmed counter drop
        }
      }
      END
