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
  # Cilium keeps an unready backend so that connections can drain, and a UDP flow never ends.
  - scenario: script/*
    claim: held flows are answered
    when: [from outside]
    violations: [stale-backend]
    link: &draining https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/conversions.go#L461-L464
    since: "1.30"
    proxyModes: [none]
  - {scenario: script/*, claim: held flows are refused, when: [from outside], violations: [stale-backend], link: *draining, since: "1.30", proxyModes: [none]}
  # It routes a socket once, and disconnects that only if its backend goes.
  - scenario: script/*
    claim: held flows lead nowhere
    when: [from inside]
    violations: [stale-backend]
    link: https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reconciler/termination.go
    since: "1.30"
    proxyModes: [none]
  # It does not route a socket to an external IP that is not its node's, so that no Service can intercept that address.
  - scenario: script/*
    claim: new connections are answered
    when: &to-external [from inside, at the external IP]
    violations: [unanswered]
    link: &intercepted https://github.com/cilium/cilium/blob/v1.20.5/bpf/bpf_sock.c
    since: "1.30"
    proxyModes: [none]
  - {scenario: script/*, claim: new connections are refused, when: *to-external, violations: [not-refused], link: *intercepted, since: "1.30", proxyModes: [none]}
  # It holds all traffic from inside to the internal policy, which Kubernetes defines only for the cluster IP.
  - scenario: script/*
    claim: new connections are answered
    when: &internal [from inside, at the node port, internalTrafficPolicy Local]
    violations: [unanswered]
    link: &scopes https://github.com/cilium/cilium/blob/v1.20.5/pkg/loadbalancer/reflectors/conversions.go
    since: "1.30"
    proxyModes: [none]
  - {scenario: script/*, claim: held flows are answered, when: *internal, violations: [unanswered], link: *scopes, since: "1.30", proxyModes: [none]}
