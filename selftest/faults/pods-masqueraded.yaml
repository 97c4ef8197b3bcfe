# One node hides its pods' addresses from the backends of a Service.
name: pods-masqueraded
extends: flannel-iptables
nodeSetup:
  - nodes: [worker]
    run: |
      iptables -t nat -I POSTROUTING -s 10.244.0.0/16 -m conntrack --ctorigdst 10.96.0.0/16 --ctorigdstport 80 -j MASQUERADE
