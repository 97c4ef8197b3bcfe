# Cilium in place of kube-proxy.
name: cilium-ebpf
extends: flannel-iptables
cni:
  name: cilium
  values:
    kubeProxyReplacementHealthzBindAddr: 0.0.0.0:10256
proxyMode: none
serviceProxy:
  process: cilium-agent
  daemonSet: kube-system/cilium
  healthz: true
knownDeviations:
  # Cilium keeps a backend while any slice lists it, ready or not, so that connections can drain. A UDP flow never ends.
  - <<: &cilium {scenario: script/*, component: cilium, since: "1.20", before: "1.21", proxyModes: [none], lasts: forever}
    claim: "*"
    when: [from outside, lost backend is still listed]
    clients: [outside]
    violations: &stuck [stale-backend, wrong-port, unanswered, not-refused] # the last two if that backend does not listen
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/conversions.go#L461-L464
  # It routes a socket once, and disconnects that only if its backend goes.
  - <<: *cilium
    claim: held flows lead nowhere
    when: [from inside]
    clients: [pod, node]
    violations: [stale-backend]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reconciler/termination.go#L168-L171
  # Even then a flow stays, if any Service still has that backend.
  - <<: *cilium
    claim: "*"
    when: [from inside, lost backend serves elsewhere]
    clients: [pod, node]
    violations: *stuck
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reconciler/termination.go#L172-L174
  # Nor does it disconnect one whose backend went while the agent was restarting.
  - <<: *cilium
    claim: held flows are answered
    when: &restarted [from inside, restart-proxy on its path]
    clients: [pod, node]
    violations: [stale-backend, wrong-port, unanswered]
    link: &unseen https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reconciler/termination.go#L140-L155
  - {<<: *cilium, claim: held flows are refused, when: *restarted, clients: [pod, node], violations: [stale-backend], link: *unseen}
  # A socket that connects while no Service has its address is never routed.
  - <<: *cilium
    claim: "*"
    when: [from inside, flow has outlived its address]
    clients: [pod, node]
    violations: [left-cluster, unanswered, not-refused] # the seal's answers are rate-limited
    link: https://github.com/cilium/cilium/blob/v1.20.5/bpf/bpf_sock.c#L335-L336
  # It does not route a socket to an external IP that is not its node's, so that no Service can intercept that address.
  - <<: *cilium
    claim: "*"
    when: [from inside, at the external IP]
    clients: [pod, node]
    violations: [unanswered, not-refused]
    link: https://github.com/cilium/cilium/blob/v1.20.5/bpf/bpf_sock.c#L356-L363
  # It holds all traffic from inside to the internal policy, which Kubernetes defines only for the cluster IP.
  - <<: *cilium
    claim: "*"
    when: [from inside, at the node port, internalTrafficPolicy Local]
    clients: [pod, node]
    violations: &local-only [unanswered, missing-backend, stale-backend] # the last if the local backend is terminating
    link: &scopes https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/writer/writer.go#L918-L935
  - {<<: *cilium, claim: "*", when: [from inside, at the balancer's address, internalTrafficPolicy Local], clients: [pod, node], violations: *local-only, link: *scopes}
  # The internal policy also makes it ignore the preference for traffic from outside.
  - <<: *cilium
    claim: "*"
    when: [from outside, internalTrafficPolicy Local, trafficDistribution]
    clients: [outside]
    violations: [stale-backend]
    link: https://kubernetes.io/docs/reference/networking/virtual-ips/#interaction-with-traffic-policies
  # It applies a balancer's source ranges to the Service's external IPs too.
  - <<: *cilium
    claim: "*"
    when: [from outside, at the external IP, loadBalancerSourceRanges]
    clients: [outside]
    violations: [unanswered, not-refused]
    link: https://github.com/cilium/cilium/pull/44747
  # It ignores a source range that has spaces round it, although the API allows them.
  - &spaces
    <<: *cilium
    claim: "*"
    when: [at the balancer's address, source range with spaces]
    clients: [outside]
    violations: [unanswered, not-refused]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/conversions.go#L123-L133
  - {<<: *spaces, claim: new connections are dropped, violations: [forbidden-client], blocks: true}
  # It matches a port that has no name with any port of the same protocol.
  - <<: *cilium
    claim: "*"
    when: [port unnamed in only Service or slice]
    clients: [pod, node, outside]
    violations: [stale-backend, wrong-port]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/writer/writer.go#L474-L478
  # It sets aside the whole of a new or changed Service while another has one of its addresses and ports.
  - <<: *cilium
    claim: "*"
    when: [shares an address and port]
    clients: [pod, node, outside]
    violations: [unanswered, not-refused, left-cluster, stale-backend, wrong-port, missing-backend]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/writer/writer.go#L342-L353
  # It drops a backend that leaves one slice, even if another still lists it.
  - <<: *cilium
    claim: "*"
    when: [has had a backend in two slices]
    clients: [pod, node, outside]
    violations: [unanswered, missing-backend, wrong-status, wrong-port, stale-backend] # the last two if a terminating one is left
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/k8s.go#L386-L416
  # It closes the health check when any one address or port goes, until another of them changes.
  - <<: *cilium
    claim: health checks are right
    when: [has lost an address or port]
    clients: [outside]
    violations: [unanswered]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/healthserver/healthserver.go#L142-L157

  # When a policy goes, Cilium forgets its ipBlocks without waiting until the pods are open to all. A host that both admit
  # is dropped in between.
  - <<: *cilium
    scenario: policy/through-service
    claim: all are answered again
    violations: [interrupted]
    clients: [outside]
    lasts: 1s
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/policy/cell/policy_importer.go
    intermittent: true
  # From a node with no ready backend of its own, Cilium sends to all of them, and not first to those in the zone.
  - &no-zone
    <<: *cilium
    scenario: topology/same-node
    claim: it follows the ready backends
    violations: [stale-backend]
    clients: [pod, node, outside]
    link: https://github.com/cilium/cilium/pull/44771
  - {<<: *no-zone, claim: it spills over where no backend is ready, intermittent: true} # with more than three nodes
  # It forgets a backend that it no longer prefers, and so resets a connection that is open to it just then.
  - &reset
    <<: *cilium
    scenario: topology/same-node
    claim: traffic stays on its node
    violations: [interrupted]
    clients: [outside]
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
