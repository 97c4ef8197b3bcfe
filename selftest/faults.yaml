# What `make selftest` plants, and how each must be caught. Each fault is the profile of that name in faults/.
# One of the violations must be seen, and no other; so must one of the diagnoses, at the node if one is named.
# With "where: any" the seed chooses that node. A culprit is a regular expression for the rule, setting or process.

# The proxy
- {fault: frozen-proxies, scenario: wedge/canary, violations: [left-cluster, missing-backend, unanswered], diagnoses: [rules stale, rules late or bypassed], culprit: ^kube-proxy$}
- {fault: late-proxy, scenario: service/programming, violations: [left-cluster, unanswered], diagnoses: [rules stale, rules late or bypassed], where: any, culprit: ^kube-proxy$}
- {fault: wedged-beforehand, scenario: service/internal-local, violations: [left-cluster, unanswered], claim: traffic reaches its backends, diagnoses: [rules stale], where: any, culprit: ^kube-proxy$}
- {fault: gap-at-each-sync, scenario: wedge/canary, violations: [interrupted], diagnoses: [undetermined], where: any}
- {fault: affinity-ignored, scenario: affinity/client-ip, violations: [affinity-broken], diagnoses: [affinity], where: any, culprit: --rcheck}
- {fault: affinity-forever, scenario: affinity/timeout, violations: [affinity-stuck], diagnoses: [affinity], where: any, culprit: --seconds 10800}
- {fault: external-ips-ignored, scenario: external-ip/routed, violations: [unanswered, left-cluster], diagnoses: [rules stale], where: any, culprit: external IP}
- {fault: named-ports-alike, scenario: service/ports, violations: [unanswered], diagnoses: [rules stale], where: any, culprit: ":7100"}
- {fault: source-ranges-ignored, scenario: lb/source-ranges, violations: [forbidden-client], diagnoses: [source ranges not enforced], culprit: KUBE-FW-}
- {fault: flows-forgotten, scenario: proxy/restart, violations: [flow-moved, unanswered], diagnoses: [conntrack lost], where: any}

# Rules that send traffic astray
- {fault: steered, scenario: service/per-pod, violations: [stranger], diagnoses: [misrouted], where: any, culprit: chain PREROUTING}
- {fault: crossed-paths, scenario: ingress/per-pod, violations: [stranger], diagnoses: [misrouted], culprit: chain PREROUTING}
- {fault: node-port-lingers, scenario: service/type-change, violations: [stale-backend], claim: both stop, diagnoses: [misrouted], where: any, culprit: dport 30040}
- {fault: proxy-name-ignored, scenario: service/proxy-name, violations: [stale-backend], diagnoses: [misrouted], where: any, culprit: chain PREROUTING}
- {fault: balancer-short-cut, scenario: lb/proxy-mode, violations: [stale-backend], claim: no node takes a short cut, diagnoses: [misrouted], where: any, culprit: chain PREROUTING}
- {fault: own-node-passed-over, scenario: topology/same-node, violations: [stale-backend], diagnoses: [misrouted], where: any, culprit: chain PREROUTING}
- {fault: healthy-regardless, scenario: lb/local-health-check, violations: [wrong-status], diagnoses: [health check], culprit: 30000-32767}
- {fault: no-masquerade, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [not masqueraded], where: any, culprit: "30080"}
- {fault: pods-masqueraded, scenario: service/programming, violations: [wrong-source], diagnoses: [source rewritten], where: any, culprit: chain POSTROUTING}

# Rules that drop it
- {fault: udp-dropped, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [pod network broken], where: any, spreads: true, culprit: flannel.1}
- {fault: one-backend-unreachable, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [pod network broken], where: control-plane, culprit: table ip mangle}
- {fault: own-pods-unreachable, scenario: probes/reachability, violations: [unanswered], diagnoses: [node cannot reach its own pods], where: any, culprit: chain OUTPUT}
- {fault: mtu-black-hole, scenario: udp/large-datagram, violations: [unanswered], diagnoses: [large packets lost], where: any, spreads: true, culprit: length}
- {fault: tcp-black-hole, scenario: udp/large-datagram, violations: [unanswered], claim: so do full TCP segments, diagnoses: [large packets lost], where: any, spreads: true, culprit: length}
- {fault: one-corner-dropped, scenario: service/every-path, violations: [unanswered], diagnoses: [dropped], where: any, spreads: true, culprit: table ip site}
- {fault: api-service-unreachable, scenario: service/api, violations: [unanswered], diagnoses: [dropped], culprit: 10.96.0.1}
- {fault: non-pod-backends-unreachable, scenario: service/host-network, violations: [unanswered], diagnoses: [dropped], culprit: chain closed}
- {fault: pods-cannot-leave, scenario: service/outside-backend, violations: [unanswered], diagnoses: [dropped], where: any, culprit: chain beyond}
- {fault: host-ports-shut, scenario: service/host-port, violations: [unanswered], diagnoses: [dropped], where: any, culprit: "17100"}
- {fault: refusals-remembered, scenario: udp/flow-first-backend, violations: [unanswered], diagnoses: [dropped], where: any, culprit: "@refused"}
- {fault: cordon-closes-ports, scenario: node/drain, violations: [unanswered], diagnoses: [dropped], where: worker2, culprit: 30000-32767}
- {fault: five-second-dns, scenario: dns/resolver, violations: [unanswered], diagnoses: [DNS], culprit: ct status confirmed}
- {fault: idle-connections-forgotten, scenario: connection/idle, violations: [unanswered], diagnoses: [dropped], culprit: chain services}
- {fault: large-transfers-stall, scenario: connection/bulk, violations: [unanswered], diagnoses: [large packets lost], culprit: ct bytes}
- {fault: syn-flood-guard, scenario: connection/burst, violations: [unanswered], diagnoses: [dropped], where: any, culprit: limit rate}
- {fault: rare-loss, scenario: connection/steady, violations: [unanswered], diagnoses: [dropped], where: any, culprit: numgen}
- {fault: strays-untranslated, scenario: connection/out-of-window, violations: [unanswered], diagnoses: [kernel setting], where: any, spreads: true, culprit: notrack}

# Settings
- {fault: no-forwarding, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [forwarding off], where: any, culprit: eth0.forwarding}
- {fault: no-bridge-netfilter, scenario: service/hairpin, violations: [unanswered, wrong-reply-address], diagnoses: [kernel setting], where: any, culprit: bridge-nf-call-iptables}
- {fault: slow-overlay, scenario: connection/bulk, violations: [too-slow], diagnoses: [kernel setting], where: any, spreads: true, culprit: the queue of flannel.1}
- {fault: zone-unlabelled, scenario: topology/same-zone, violations: [stale-backend], diagnoses: [slice stale], where: any, spreads: true, culprit: topology.kubernetes.io/zone}
- {fault: policies-ignored, scenario: policy/through-service, violations: [forbidden-client], diagnoses: [policy not enforced]}

# DNS, kubelet and the control plane
- {fault: stale-dns, scenario: dns/statefulset-pod, violations: [wrong-records], diagnoses: [DNS], culprit: ^coredns-}
- {fault: no-reverse-zone, scenario: dns/records, violations: [unanswered], claim: a cluster IP and a named pod have their PTR records, diagnoses: [DNS], culprit: ^coredns-}
# As the pod returns, kube-proxy removes the refusal a moment before it adds the route. A probe may meet neither.
- {fault: kubelet-kills-pods, scenario: node/kubelet-restart, violations: [unanswered, left-cluster], claim: an old pod loses no request, diagnoses: [backend lapsed], where: any, spreads: true}
- {fault: no-eviction, scenario: node-loss/kill, violations: [too-late], claim: all its pods are evicted, diagnoses: [control plane settings], culprit: --controllers}
- {fault: long-grace, scenario: node-loss/kill, violations: [too-late], claim: the node is Unknown, diagnoses: [control plane settings], culprit: --node-monitor-grace-period}
- {fault: idle-injector, scenario: wedge/frozen, inconclusive: prove the fault|did not hold}
