# One node does not track an outdated segment, nor the reset that it provokes, as old kernels did not.
name: strays-untranslated
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      nft -f - <<'END'
      table ip site {
        chain early {
          type filter hook prerouting priority raw
          tcp sport 7001 tcp doff 5 tcp flags & psh == psh notrack
          tcp dport 7001 tcp flags & rst == rst ip daddr 10.244.0.0/16 notrack
        }
      }
      END
