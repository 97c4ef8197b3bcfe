# One node takes a burst of new connections for an attack.
name: syn-flood-guard
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        chain arriving { type filter hook prerouting priority -150; iifname "cni0" ip daddr 10.96.0.0/16 tcp dport 7000 tcp flags == syn limit rate over 20/second burst 40 packets drop; }
      }
      END
