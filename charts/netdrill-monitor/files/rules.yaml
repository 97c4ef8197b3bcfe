groups:
  - name: netdrill
    interval: 5s
    rules:
      # The controller has waited out staleAfter, and compared the node with its peers, so these two need no "for".
      - alert: NetdrillNodeStale
        expr: netdrill_node_stale_seconds > 0
        labels: {severity: critical}
        annotations:
          summary: "The service proxy on {{ $labels.node }} has not followed a change for {{ $value | humanizeDuration }}."
          runbook: Cordon the node, save its proxy's log, and delete the proxy's pod.

      - alert: NetdrillNodeBroken
        expr: netdrill_node_state{state="broken"} == 1
        labels: {severity: critical}
        annotations:
          summary: "Pods on {{ $labels.node }} cannot reach other pods, or DNS, while those on other nodes can."
          runbook: Run `netdrill monitor status` to see which. Cordon the node, and look at its CNI's pod and any DNS cache on it.

      - alert: NetdrillNodeSilent
        expr: netdrill_node_state{state="silent"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The agent on {{ $labels.node }} does not report, so nothing is known of that node."
          runbook: Describe the agent's pod. If it cannot start, or runs and cannot be reached, suspect the node's CNI.

      - alert: NetdrillNodeUnsteady
        expr: |-
          sum without (state) (count_over_time(netdrill_node_state{state=~"lagging|unknown"}[10m]))
            / sum without (state) (count_over_time(netdrill_node_state[10m])) > 0.5
          unless ignoring (node, part) max_over_time(netdrill_stalled_seconds[10m]) > 180
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} misses its deadline, loses probes or cannot be judged, more often than not."
          runbook: Compare its programming latency and failed probes with other nodes', and look for a starved proxy or a lossy link.

      # This outlasts a restart of the API server, and the time that its clients may take to come back.
      - alert: NetdrillClusterStalled
        expr: netdrill_stalled_seconds > 180
        labels: {severity: critical}
        annotations:
          summary: "No one node is at fault, but changes to Services have stalled at {{ $labels.part }} for {{ $value | humanizeDuration }}."
          runbook: Run `netdrill monitor status`, which says what failed. For "endpoints", look at kube-controller-manager.

      - alert: NetdrillWatchedServiceUnreachable
        expr: count without (node) (netdrill_watched_unreachable == 1)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} takes no connections from {{ $value }} of the nodes."
          runbook: If that is all of them, look at its endpoints and NetworkPolicies. Otherwise `netdrill monitor status` names the nodes.

      - alert: NetdrillWatchedServiceUnusable
        expr: netdrill_watched_unusable == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is to be watched, and cannot be probed."
          runbook: Run `netdrill monitor status`, which says why. Mend the Service, or install again without it.

      - alert: NetdrillMonitorDown
        expr: absent(netdrill_last_round_age_seconds < 600)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No controller is playing rounds, or Prometheus does not scrape it. No other netdrill alert can fire.
          runbook: Check that a controller's pod runs, reaches the API server, and is among Prometheus's targets.
