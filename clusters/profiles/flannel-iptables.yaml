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
# An entry that is intermittent, as all for scripts are, is not retired by a pass. So it ends after the last release that
# is known to have it.
knownDeviations:
  # kube-proxy rewrites its rules when a Service changes, and otherwise only once an hour, whatever syncPeriod says.
  - &flushed
    scenario: proxy/rules-flushed
    claim: the rules are repaired
    violations: [left-cluster, unanswered]
    clients: [pod, node]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/133767
    since: "1.30"
    proxyModes: [iptables]
  - {<<: *flushed, since: "1.33", proxyModes: [nftables]}

  # kube-proxy clears conntrack entries only for the Services that it still knows. IPVS has none of these troubles with
  # conntrack, as the kernel ends a flow when its backend is removed.
  - &deleted
    scenario: udp/flow-service-deleted
    claim: the flows stop
    violations: [stale-backend]
    clients: [pod, node]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/pull/141371
    since: "1.32"
    proxyModes: &by-conntrack [iptables, nftables]
  - {<<: *deleted, scenario: script/*, claim: held flows lead nowhere, clients: &all [pod, node, outside], before: "1.38"}

  # Nor did it clear them for a Service without endpoints.
  - &emptied
    scenario: udp/flow-last-backend
    claim: the flows are refused
    violations: [stale-backend]
    clients: [pod, node]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/139628
    since: "1.32"
    before: "1.37"
    proxyModes: *by-conntrack
  - {<<: *emptied, scenario: script/*, claim: held flows are refused, clients: *all, violations: [stale-backend, not-refused]}
  - {<<: *emptied, scenario: script/*, claim: held flows are dropped, clients: *all}

  # The fix leaves out node ports, whose entries it could tell only by their port from other hosts' traffic.
  - &node-ports
    scenario: script/*
    claim: held flows are refused
    when: [at the node port]
    violations: [stale-backend, not-refused] # the latter if that backend does not listen
    clients: *all
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/pull/139629
    since: "1.37"
    before: "1.38"
    proxyModes: *by-conntrack
  - {<<: *node-ports, claim: held flows are dropped, violations: [stale-backend]}
  # It takes a Service whose endpoints are ready but not serving for one without any.
  - <<: *node-ports
    claim: held flows are answered
    when: [at the node port, endpoint ready but not serving]
    violations: [unanswered, stale-backend, wrong-port]

  # It cleans conntrack only in the sync that first sees a change, even if that one fails.
  - &forgotten
    scenario: script/*
    claim: held flows are answered
    when: [block-rule-writes on its path]
    violations: [stale-backend, wrong-port, unanswered]
    clients: *all
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/112604
    since: "1.30"
    before: "1.38"
    proxyModes: *by-conntrack
  - {<<: *forgotten, claim: held flows are refused, violations: [stale-backend]}

  # With iptables, it refuses traffic for an external address in INPUT and FORWARD, and so not what the node itself sends.
  - &own-traffic
    scenario: script/*
    claim: new connections are refused
    when: [from a node, at an external address]
    violations: [not-refused]
    clients: [node]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/pull/95252
    since: "1.30"
    before: "1.38"
    proxyModes: [iptables]
  - {<<: *own-traffic, claim: held flows are refused}

  # It heeds only the source ranges of an address's family, and takes none for no restriction.
  - scenario: script/*
    claim: new connections are dropped
    when: [source ranges of the other family only]
    violations: [forbidden-client]
    blocks: true
    clients: [outside]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/proxy/serviceport.go#L214-L220
    since: "1.30"
    before: "1.38"
    proxyModes: [iptables, nftables, ipvs]

  # The EndpointSlice controller does not look at a pod again when only its phase changes. So one that turns unready, and
  # then ends, stays listed.
  - scenario: script/*
    claim: "*"
    when: [publishNotReadyAddresses, backend failed]
    violations: [unanswered, not-refused, wrong-records, wrong-status]
    clients: *all
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/109414
    since: "1.30"
    before: "1.38"

  # CoreDNS makes up a further name for a pod's address in each Service that has a cluster IP. Only 1.11.4 and 1.12.0 do not.
  - scenario: script/*
    claim: addresses have their names
    when: [pod is also behind a cluster IP]
    violations: [wrong-records]
    clients: [pod]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/127716
    since: "1.30"
    before: "1.38"

  # IPVS has one set of backends for an address, whoever the client is. So that a node without any of its own can reach
  # a Local Service, kube-proxy gives it all of them. That also goes for the cluster IP, if the Service has node ports.
  - &no-local-backend
    scenario: udp/nodeport-local
    claim: only local backends answer, and see the client
    violations: [stale-backend]
    clients: [pod, outside]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/121371
    since: "1.30"
    proxyModes: [ipvs]
  - {<<: *no-local-backend, scenario: lb/local-health-check, claim: only the backend's node serves, clients: [outside]}
  - {<<: *no-local-backend, scenario: lb/local-health-check, claim: "so does traffic, with the client's address", clients: [outside]}

  # For the same reason, pods and nodes get only their node's own backends at a balancer's address whose policy is Local.
  - &bound-by-policy
    scenario: service/every-path
    claim: so do pods and nodes at a Local balancer's address
    violations: [missing-backend]
    clients: [pod, node]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/93456
    since: "1.30"
    proxyModes: [ipvs]
  - {<<: *bound-by-policy, scenario: lb/local-health-check, claim: and that of pods and nodes}

  # Every node takes each external IP for its own. If that is another node's address, none can reach that node.
  - &taken
    scenario: external-ip/node-address
    claim: a node's address answers
    violations: [unanswered]
    clients: [outside]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/104679
    since: "1.30"
    proxyModes: [ipvs]
  - {<<: *taken, claim: pods elsewhere still reach that node's backend, clients: [pod]}

  # IPVS keeps a client with its backend for as long as it remembers any of its connections, which is two minutes.
  - scenario: affinity/timeout
    claim: it lapses when idle
    violations: [affinity-stuck]
    clients: [outside]
    lasts: forever
    link: https://github.com/kubernetes/kubernetes/issues/89358
    since: "1.30"
    proxyModes: [ipvs]

  # The control plane marks a node's pods unready only when the node goes from Ready straight to Unknown.
  - scenario: node-loss/runtime-first
    claim: traffic leaves the lost node
    violations: [unanswered]
    clients: [pod]
    lasts: forever # until they are evicted, which the scenario puts off
    link: https://github.com/kubernetes/kubernetes/issues/112733
    since: "1.30"

  # Kubelet keeps the readiness only of containers that started over 10s before it did. Others are unready for some
  # milliseconds, and lose requests if a proxy syncs just then.
  - &young
    scenario: node/kubelet-restart
    claim: a young pod loses no request
    violations: [unanswered]
    clients: [pod]
    lasts: next-sync
    link: https://github.com/kubernetes/kubernetes/issues/100277
    since: "1.30"
    before: "1.38"
    intermittent: true
  # With iptables, that next sync removes the refusal a moment before it adds the route, so a request can meet neither.
  - {<<: *young, violations: [unanswered, left-cluster], proxyModes: [iptables]}

  # kubeadm's Corefile has CoreDNS cache a denial for 30s.
  - scenario: dns/negative-cache
    claim: the denied name resolves
    violations: [wrong-records]
    clients: [pod]
    lasts: 30s
    link: https://github.com/kubernetes/kubernetes/issues/92559
    since: "1.30"
    before: "1.32"
