# What `make regressions` replays: published bugs of Kubernetes, each with a release that has it and one that does not.
# On the first, the claim must fail as in faults.yaml. On the second, the scenario must pass.
# The scenario script/NAME is regressions/NAME.yaml.
- bug: kubernetes#139628
  profile: flannel-nftables
  broken: v1.33.4
  sound: "1.37"
  scenario: udp/flow-last-backend
  claim: the flows are refused
  violations: [stale-backend]
  diagnoses: [conntrack stale]
- bug: kubernetes#130542
  profile: flannel-nftables
  broken: v1.33.4
  sound: "1.37"
  scenario: udp/flow-target-port
  claim: the flows follow
  violations: [wrong-port]
  diagnoses: [conntrack stale]
- bug: kubernetes#131765
  profile: flannel-nftables
  broken: v1.33.4
  sound: "1.37"
  scenario: lb/local-health-check
  claim: the policy does not bind pods and nodes
  violations: [unanswered]
- bug: kubernetes#125467
  profile: flannel-iptables
  broken: v1.30.3
  sound: "1.37"
  scenario: udp/flow-backend-replaced
  claim: the flows move
  violations: [stale-backend]
  diagnoses: [conntrack stale]
- bug: kubernetes#92559
  profile: flannel-iptables
  broken: v1.30.3
  sound: "1.37"
  scenario: dns/negative-cache
  claim: the denied name resolves
  violations: [wrong-records]
  diagnoses: [DNS]
  culprit: ^coredns-
- bug: kubernetes#122740
  profile: flannel-iptables
  broken: v1.30.3
  sound: "1.37"
  scenario: proxy/restart
  claim: nothing is lost, and no flow moves
  violations: [flow-moved, unanswered]
  diagnoses: [conntrack lost]
- bug: kubernetes#139515
  profile: flannel-nftables
  broken: v1.33.4
  sound: "1.37"
  scenario: script/long-names
  claim: "step 2: new connections are refused"
  violations: [not-refused]
- bug: kubernetes#100277
  profile: flannel-nftables
  broken: v1.33.4
  sound: "1.37"
  scenario: script/kubelet-restart
  claim: "step 3: new connections are answered"
  violations: [interrupted, unanswered]
- bug: kubernetes#135266
  profile: flannel-nftables
  broken: v1.33.4
  sound: "1.37"
  scenario: script/address-listed-twice
  claim: "step 1: new connections are answered"
  violations: [unanswered]
- bug: kubernetes#128825
  profile: flannel-iptables
  broken: v1.30.3
  sound: "1.37"
  scenario: script/sidecar-port
  claim: "step 1: new connections are answered"
  violations: [unanswered]
- bug: kubernetes#125354
  profile: flannel-iptables
  broken: v1.30.3
  sound: "1.37"
  scenario: script/endpoints-recreated
  violations: [interrupted, unanswered]
- bug: kubernetes#129982
  profile: flannel-iptables
  broken: v1.32.2
  sound: "1.37"
  scenario: script/udp-ports-confused
  claim: "step 2: held flows are answered"
  violations: [stale-backend]
# This one came with a later release, so it is the older one that must pass.
- bug: kubernetes#141371
  profile: flannel-iptables
  broken: "1.37"
  sound: v1.30.3
  scenario: udp/flow-service-deleted
  claim: the flows stop
  violations: [stale-backend]
  diagnoses: [conntrack stale]
