# Cilium's VXLAN overlay beside kube-proxy in iptables mode.
name: cilium-iptables
extends: flannel-iptables
cni:
  name: cilium
podsBypassKubeProxy: true
knownDeviations:
  # Cilium keeps an unready backend so that pods' connections can drain, and a UDP flow never ends. The nodes' own flows
  # are kube-proxy's.
  - &draining
    scenario: udp/flow-backend-replaced
    claim: the flows move
    violations: [stale-backend]
    clients: [pod]
    lasts: forever
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/conversions.go#L461-L464
    component: cilium
    since: "1.20"
    before: "1.21"
    proxyModes: [iptables, nftables, ipvs]
  - {<<: *draining, scenario: udp/flow-last-backend, claim: the flows are refused}

  # While kube-proxy has a Service and Cilium does not, a pod's request falls to kube-proxy. Cilium masquerades what that
  # translates, so the backend does not see the pod's address.
  - &masqueraded
    <<: *draining
    scenario: service/programming
    claim: a deleted Service is silent
    violations: [wrong-source]
    lasts: next-sync
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/datapath/iptables/iptables.go
    intermittent: true
  - {<<: *masqueraded, claim: a recreated Service answers}
  - {<<: *masqueraded, scenario: service/type-change, claim: the cluster IP stops}
  - {<<: *masqueraded, scenario: service/ports, claim: a removed port stops}
  - {<<: *masqueraded, scenario: service/proxy-name, claim: it is not served}
  - {<<: *masqueraded, scenario: service/proxy-name, claim: it is served again}
  - {<<: *masqueraded, scenario: script/*, claim: new connections lead nowhere}

  # When a policy goes, Cilium forgets its ipBlocks without waiting until the pods are open to all. A host that both admit
  # is dropped in between.
  - <<: *draining
    scenario: policy/through-service
    claim: all are answered again
    violations: [interrupted]
    clients: [outside]
    lasts: 1s
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/policy/cell/policy_importer.go
    intermittent: true

  # From a node with no ready backend of its own, Cilium sends to all of them, and not first to those in the zone.
  - &no-zone
    <<: *draining
    scenario: topology/same-node
    claim: it follows the ready backends
    violations: [stale-backend]
    clients: [pod]
    link: https://github.com/cilium/cilium/pull/44771
  - {<<: *no-zone, claim: it spills over where no backend is ready, intermittent: true} # with more than three nodes
  # It forgets a backend that it no longer prefers, and so resets a connection that is open to it just then.
  - &reset
    <<: *draining
    scenario: topology/same-node
    claim: traffic stays on its node
    violations: [interrupted]
    clients: [pod]
    lasts: 1s
    link: https://github.com/cilium/cilium/issues/48259
    intermittent: true
  - {<<: *reset, claim: it spills over where no backend is ready}
  - {<<: *reset, claim: it follows the ready backends}
  - {<<: *reset, claim: it comes back}
  - {<<: *reset, scenario: topology/same-zone, claim: traffic stays in its zone}
  - {<<: *reset, scenario: topology/same-zone, claim: it spills over where no backend is ready}
  - {<<: *reset, scenario: topology/same-zone, claim: it follows the ready backends}
  - {<<: *reset, scenario: topology/same-zone, claim: it comes back}

  # These are kube-proxy's, as in flannel-iptables. Here they show in the nodes' own traffic.
  - &nodes-only
    scenario: udp/flow-service-deleted
    claim: the flows stop
    violations: [stale-backend]
    clients: [node]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/pull/141371
    since: "1.32"
    proxyModes: [iptables, nftables, ipvs]
  # A pod's flow too, if it falls to kube-proxy as the Service goes.
  - {<<: *nodes-only, clients: [pod], violations: [stale-backend, wrong-source], intermittent: true, before: "1.38"}
  - <<: *nodes-only
    scenario: udp/flow-last-backend
    claim: the flows are refused
    link: https://github.com/kubernetes/kubernetes/issues/139628
    before: "1.37"
  - &flushed
    <<: *nodes-only
    scenario: proxy/rules-flushed
    claim: the rules are repaired
    violations: [left-cluster, unanswered]
    link: https://github.com/kubernetes/kubernetes/issues/133767
    since: "1.30"
    proxyModes: [iptables]
  - {<<: *flushed, since: "1.33", proxyModes: [nftables]}
