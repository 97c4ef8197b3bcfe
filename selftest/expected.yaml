# What `make selftest` plants, and how each must be caught. Each fault is the profile of that name in this folder.
# One of the violations must be seen, and no other; so must one of the diagnoses, at the place if one is named.
- {fault: frozen-proxies, scenario: wedge/canary, violations: [missing-backend, unanswered], diagnoses: [rules stale, rules late or bypassed]}
- {fault: late-proxy, scenario: service/programming, violations: [left-cluster, unanswered], diagnoses: [rules stale, rules late or bypassed], where: worker}
- {fault: no-forwarding, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [forwarding off], where: worker2}
- {fault: no-masquerade, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [not masqueraded], where: worker}
- {fault: udp-dropped, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [pod network broken]}
- {fault: mtu-black-hole, scenario: udp/large-datagram, violations: [unanswered], diagnoses: [large packets lost]}
- {fault: one-backend-unreachable, scenario: udp/nodeport-cross-node, violations: [unanswered], diagnoses: [pod network broken], where: control-plane}
- {fault: steered, scenario: service/per-pod, violations: [stranger], diagnoses: [misrouted], where: worker}
- {fault: affinity-ignored, scenario: affinity/client-ip, violations: [affinity-broken], diagnoses: [affinity], where: worker}
- {fault: affinity-forever, scenario: affinity/timeout, violations: [affinity-stuck], diagnoses: [affinity], where: worker}
- {fault: stale-dns, scenario: dns/statefulset-pod, violations: [wrong-records], diagnoses: [DNS]}
- {fault: healthy-regardless, scenario: lb/local-health-check, violations: [wrong-status], diagnoses: [health check]}
# A stage that comes too late places itself.
- {fault: no-eviction, scenario: node-loss/kill, violations: [too-late], claim: all its pods are evicted}
- {fault: long-grace, scenario: node-loss/kill, violations: [too-late], claim: the node is Unknown}
- {fault: idle-injector, scenario: wedge/frozen, inconclusive: prove the fault|did not hold}
