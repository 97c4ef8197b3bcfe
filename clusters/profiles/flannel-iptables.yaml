# flannel's VXLAN overlay with kube-proxy in iptables mode, timed so that a node's loss plays out in seconds.
name: flannel-iptables
kubernetes: "1.37"
cni:
  name: flannel
proxyMode: iptables
nodes:
  workers: 2
timings:
  minSyncPeriod: 1s
  syncPeriod: 5s
  nodeLease: 8s
  nodeStatusUpdate: 2s
  nodeMonitorPeriod: 1s
  nodeMonitorGrace: 10s
  taintInterval: 500ms # not 1s, which stops all tainting: see docs/node-loss-timings.md
  toleration: 5s
knownDeviations:
  # kube-proxy rewrites its rules when a Service changes, and otherwise only once an hour, whatever syncPeriod says.
  - scenario: proxy/rules-flushed
    claim: the rules are repaired
    violations: [left-cluster, unanswered]
    link: https://github.com/kubernetes/kubernetes/issues/133767
    since: "1.30"
    proxyModes: [iptables]
  - scenario: proxy/rules-flushed
    claim: the rules are repaired
    violations: [left-cluster, unanswered]
    link: https://github.com/kubernetes/kubernetes/issues/133767
    since: "1.33"
    proxyModes: [nftables]
  # kube-proxy clears conntrack entries only for the Services that it still knows.
  - scenario: udp/flow-service-deleted
    claim: the flows stop
    violations: [stale-backend]
    link: &deleted https://github.com/kubernetes/kubernetes/pull/141371
    since: "1.32"
    proxyModes: &kube-proxy [iptables, nftables, ipvs]
  - {scenario: script/*, claim: held flows lead nowhere, violations: [stale-backend], link: *deleted, since: "1.32", proxyModes: *kube-proxy}
  # Nor did it clear them for a Service without endpoints.
  - scenario: udp/flow-last-backend
    claim: the flows are refused
    violations: [stale-backend]
    link: &emptied https://github.com/kubernetes/kubernetes/issues/139628
    since: "1.32"
    before: "1.37"
    proxyModes: *kube-proxy
  - {scenario: script/*, claim: held flows are refused, violations: [stale-backend, not-refused], link: *emptied, since: "1.32", before: "1.37", proxyModes: *kube-proxy}
  - {scenario: script/*, claim: held flows are dropped, violations: [stale-backend], link: *emptied, since: "1.32", before: "1.37", proxyModes: *kube-proxy}
  # The fix leaves out node ports, whose entries it could tell only by their port from other hosts' traffic.
  - scenario: script/*
    claim: held flows are refused
    when: [at the node port]
    violations: [stale-backend, not-refused] # the latter if that backend does not listen
    link: &node-ports https://github.com/kubernetes/kubernetes/pull/139629
    since: "1.37"
    proxyModes: *kube-proxy
  - {scenario: script/*, claim: held flows are dropped, when: [at the node port], violations: [stale-backend], link: *node-ports, since: "1.37", proxyModes: *kube-proxy}
  # It takes a Service whose endpoints are ready but not serving for one without any.
  - scenario: script/*
    claim: held flows are answered
    when: [at the node port, endpoint ready but not serving]
    violations: [unanswered, stale-backend, wrong-port]
    link: *node-ports
    since: "1.37"
    proxyModes: *kube-proxy
  # It cleans conntrack only in the sync that first sees a change, even if that one fails.
  - scenario: script/*
    claim: held flows are answered
    when: &blocked [block-rule-writes on its path]
    violations: [stale-backend, wrong-port, unanswered]
    link: &forgotten https://github.com/kubernetes/kubernetes/issues/112604
    since: "1.30"
    proxyModes: *kube-proxy
  - {scenario: script/*, claim: held flows are refused, when: *blocked, violations: [stale-backend], link: *forgotten, since: "1.30", proxyModes: *kube-proxy}
  # With iptables, it refuses traffic for an external address in INPUT and FORWARD, and so not what the node itself sends.
  - scenario: script/*
    claim: new connections are refused
    when: &own-traffic [from a node, at an external address]
    violations: [not-refused]
    link: &output https://github.com/kubernetes/kubernetes/pull/95252
    since: "1.30"
    proxyModes: [iptables]
  - {scenario: script/*, claim: held flows are refused, when: *own-traffic, violations: [not-refused], link: *output, since: "1.30", proxyModes: [iptables]}
  # It heeds only the source ranges of an address's family, and takes none for no restriction.
  - scenario: script/*
    claim: new connections are dropped
    when: [source ranges of the other family only]
    violations: [stale-backend]
    link: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/proxy/serviceport.go#L214-L220
    since: "1.30"
    proxyModes: *kube-proxy
  # The control plane marks a node's pods unready only when the node goes from Ready straight to Unknown.
  - scenario: node-loss/runtime-first
    claim: traffic leaves the lost node
    violations: [unanswered]
    link: https://github.com/kubernetes/kubernetes/issues/112733
    since: "1.30"
  # Kubelet keeps the readiness only of containers that started over 10s before it did. Others are unready for some
  # milliseconds, and lose requests if a proxy syncs just then.
  - scenario: node/kubelet-restart
    claim: a young pod loses no request
    violations: [unanswered]
    link: https://github.com/kubernetes/kubernetes/issues/100277
    since: "1.30"
    intermittent: true
  # With iptables, that next sync removes the refusal a moment before it adds the route, so a request can meet neither.
  - scenario: node/kubelet-restart
    claim: a young pod loses no request
    violations: [unanswered, left-cluster]
    link: https://github.com/kubernetes/kubernetes/issues/100277
    since: "1.30"
    proxyModes: [iptables]
    intermittent: true
  # kubeadm's Corefile has CoreDNS cache a denial for 30s.
  - scenario: dns/negative-cache
    claim: the denied name resolves
    violations: [wrong-records]
    link: https://github.com/kubernetes/kubernetes/issues/92559
    since: "1.30"
    before: "1.32"
