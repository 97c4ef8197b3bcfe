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
  - scenario: script/*
    claim: "*"
    when: [from outside, lost backend is still listed]
    violations: &stuck [stale-backend, wrong-port, unanswered, not-refused] # the last two if that backend does not listen
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/conversions.go#L461-L464
    since: "1.30"
    proxyModes: [none]
  # It routes a socket once, and disconnects that only if its backend goes.
  - scenario: script/*
    claim: held flows lead nowhere
    when: [from inside]
    violations: [stale-backend]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reconciler/termination.go#L168-L171
    since: "1.30"
    proxyModes: [none]
  # Even then a flow stays, if any Service still has that backend.
  - scenario: script/*
    claim: "*"
    when: [from inside, lost backend serves elsewhere]
    violations: *stuck
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reconciler/termination.go#L172-L174
    since: "1.30"
    proxyModes: [none]
  # Nor does it disconnect one whose backend went while the agent was restarting.
  - scenario: script/*
    claim: held flows are answered
    when: &restarted [from inside, restart-proxy on its path]
    violations: [stale-backend, wrong-port, unanswered]
    link: &unseen https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reconciler/termination.go#L140-L155
    since: "1.30"
    proxyModes: [none]
  - {scenario: script/*, claim: held flows are refused, when: *restarted, violations: [stale-backend], link: *unseen, since: "1.30", proxyModes: [none]}
  # A socket that connects while no Service has its address is never routed.
  - scenario: script/*
    claim: "*"
    when: [from inside, flow has outlived its address]
    violations: [left-cluster, unanswered, not-refused] # the seal's answers are rate-limited
    link: https://github.com/cilium/cilium/blob/v1.20.5/bpf/bpf_sock.c#L335-L336
    since: "1.30"
    proxyModes: [none]
  # It does not route a socket to an external IP that is not its node's, so that no Service can intercept that address.
  - scenario: script/*
    claim: "*"
    when: [from inside, at the external IP]
    violations: [unanswered, not-refused]
    link: https://github.com/cilium/cilium/blob/v1.20.5/bpf/bpf_sock.c#L356-L363
    since: "1.30"
    proxyModes: [none]
  # It holds all traffic from inside to the internal policy, which Kubernetes defines only for the cluster IP.
  - scenario: script/*
    claim: "*"
    when: [from inside, at the node port, internalTrafficPolicy Local]
    violations: &local-only [unanswered, missing-backend, stale-backend] # the last if the local backend is terminating
    link: &scopes https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/writer/writer.go#L918-L935
    since: "1.30"
    proxyModes: [none]
  - {scenario: script/*, claim: "*", when: [from inside, at the balancer's address, internalTrafficPolicy Local], violations: *local-only, link: *scopes, since: "1.30", proxyModes: [none]}
  # It applies a balancer's source ranges to the Service's external IPs too.
  - scenario: script/*
    claim: "*"
    when: [from outside, at the external IP, loadBalancerSourceRanges]
    violations: [unanswered, not-refused]
    link: https://github.com/cilium/cilium/pull/44747
    since: "1.30"
    proxyModes: [none]
  # It ignores a source range that has spaces round it, although the API allows them.
  - scenario: script/*
    claim: "*"
    when: [at the balancer's address, source range with spaces]
    violations: [stale-backend, unanswered, not-refused]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/conversions.go#L123-L133
    since: "1.30"
    proxyModes: [none]
  # It matches a port that has no name with any port of the same protocol.
  - scenario: script/*
    claim: "*"
    when: [port unnamed in only Service or slice]
    violations: [stale-backend, wrong-port]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/writer/writer.go#L474-L478
    since: "1.30"
    proxyModes: [none]
  # It sets aside the whole of a new or changed Service while another has one of its addresses and ports.
  - scenario: script/*
    claim: "*"
    when: [shares an address and port]
    violations: [unanswered, not-refused, left-cluster, stale-backend, wrong-port, missing-backend]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/writer/writer.go#L342-L353
    since: "1.30"
    proxyModes: [none]
  # It drops a backend that leaves one slice, even if another still lists it.
  - scenario: script/*
    claim: "*"
    when: [has had a backend in two slices]
    violations: [unanswered, missing-backend, wrong-status, wrong-port, stale-backend] # the last two if a terminating one is left
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/k8s.go#L386-L416
    since: "1.30"
    proxyModes: [none]
  # It closes the health check when any one address or port goes, until another of them changes.
  - scenario: script/*
    claim: health checks are right
    when: [has lost an address or port]
    violations: [unanswered]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/healthserver/healthserver.go#L142-L157
    since: "1.30"
    proxyModes: [none]
