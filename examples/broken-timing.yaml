# A cluster that is slower than its profile says, to show what failures look like:
#
#   make e2e PROFILE=examples/broken-timing.yaml FOCUS=wedge/frozen
#   make e2e PROFILE=examples/broken-timing.yaml FOCUS=node-loss/kill
name: broken-timing
extends: flannel-iptables
kubeadmPatches:
  # node-loss/kill: the grace period is three times what the deadlines are derived from.
  - |
    kind: ClusterConfiguration
    controllerManager:
      extraArgs:
        node-monitor-grace-period: 30s
nodeSetup:
  # wedge/frozen: a proxy that the scenario does not touch is frozen for 14 seconds in 15.
  - nodes: [worker2]
    run: |
      systemd-run timeout 1800 sh -c 'while :; do pkill -STOP -x kube-proxy; sleep 14; pkill -CONT -x kube-proxy; sleep 1; done'
