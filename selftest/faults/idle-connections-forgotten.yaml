# Conntrack forgets a connection to a Service after 10 idle seconds, and a firewall then drops it.
name: idle-connections-forgotten
extends: flannel-iptables
nodeSetup:
  - nodes: [all]
    run: |
      nft -f - <<'END'
      table ip site {
        ct timeout short { protocol tcp; l3proto ip; policy = { established: 10 }; }
        chain services {
          ct state new tcp flags & (syn | ack) != syn counter drop
          ct state new meta l4proto tcp ct timeout set "short"
        }
        chain arriving { type filter hook prerouting priority -150; ip daddr 10.96.0.2-10.96.255.255 jump services; }
        chain own { type filter hook output priority -150; ip daddr 10.96.0.2-10.96.255.255 jump services; }
      }
      END
