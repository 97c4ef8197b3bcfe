# One node never lets a UDP flow through that it has once refused.
name: refusals-remembered
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        set refused { typeof ip saddr . udp sport; flags dynamic; }
        chain passing {
          type filter hook forward priority -10
          udp dport 6000 ct status & dnat == 0 ip daddr 10.96.0.0/16 add @refused { ip saddr . udp sport }
          ct status dnat ip saddr . udp sport @refused drop
        }
      }
      END
