# Tests of the chart's alert rules, for `promtool test rules`.
rule_files: [netdrill-monitor/files/rules.yaml]
evaluation_interval: 5s

tests:
  - name: a stale node is named at once, and clears
    interval: 30s
    input_series:
      - {series: 'netdrill_node_stale_seconds{node="a"}', values: 0 25 55 0}
      - {series: 'netdrill_node_stale_seconds{node="b"}', values: 0x3}
    alert_rule_test:
      - {eval_time: 25s, alertname: NetdrillNodeStale}
      - eval_time: 30s
        alertname: NetdrillNodeStale
        exp_alerts:
          - exp_labels: {node: a, severity: critical}
            exp_annotations:
              summary: The service proxy on a has not followed a change for 25s.
              runbook: Cordon the node, save its proxy's log, and delete the proxy's pod.
      - {eval_time: 90s, alertname: NetdrillNodeStale}

  - name: only nodes without an excuse alert, and a silent one only in time
    interval: 1m
    input_series:
      - {series: 'netdrill_last_round_age_seconds', values: 7x30}
      - {series: 'netdrill_node_state{node="a", state="broken"}', values: 1x30}
      - {series: 'netdrill_node_state{node="b", state="silent"}', values: 1x30}
      - {series: 'netdrill_node_state{node="c", state="joining"}', values: 1x30}
      - {series: 'netdrill_node_state{node="d", state="draining"}', values: 1x30}
      - {series: 'netdrill_node_state{node="e", state="down"}', values: 1x30}
      - {series: 'netdrill_node_state{node="f", state="excluded"}', values: 1x30}
      - {series: 'netdrill_node_state{node="g", state="healthy"}', values: 1x30}
    promql_expr_test:
      - expr: &firing count by (alertname, node, service, part) (ALERTS{alertstate="firing"})
        eval_time: 115s
        exp_samples:
          - {labels: '{alertname="NetdrillNodeBroken", node="a"}', value: 1}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="NetdrillNodeBroken", node="a"}', value: 1}
          - {labels: '{alertname="NetdrillNodeSilent", node="b"}', value: 1}

  - name: a node that is mostly lagging or unknown alerts, and one that sometimes lags does not
    interval: 1m
    input_series:
      - {series: 'netdrill_last_round_age_seconds', values: 7x15}
      - {series: 'netdrill_stalled_seconds{part="dns"}', values: 0x15}
      - {series: 'netdrill_node_state{node="a", state="lagging"}', values: 1 _ _ 1 _ _ 1 _ _ 1 _ _ 1 _ _}
      - {series: 'netdrill_node_state{node="a", state="unknown"}', values: _ 1 _ _ 1 _ _ 1 _ _ 1 _ _ 1 _}
      - {series: 'netdrill_node_state{node="a", state="healthy"}', values: _ _ 1 _ _ 1 _ _ 1 _ _ 1 _ _ 1}
      - {series: 'netdrill_node_state{node="b", state="lagging"}', values: 1 _ _ 1 _ _ 1 _ _ 1 _ _ 1 _ _}
      - {series: 'netdrill_node_state{node="b", state="healthy"}', values: _ 1 1 _ 1 1 _ 1 1 _ 1 1 _ 1 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="NetdrillNodeUnsteady", node="a"}', value: 1}

  - name: a stalled control plane is one alert, and not one for each node
    interval: 1m
    input_series:
      - {series: 'netdrill_last_round_age_seconds', values: 7x20}
      - {series: 'netdrill_stalled_seconds{part="endpoints"}', values: 0+60x20}
      - {series: 'netdrill_stalled_seconds{part="dns"}', values: 0x20}
      - {series: 'netdrill_node_state{node="a", state="unknown"}', values: 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 3m}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="NetdrillClusterStalled", part="endpoints"}', value: 1}

  - name: a watched Service has one alert, however many nodes miss it
    interval: 1m
    input_series:
      - {series: 'netdrill_last_round_age_seconds', values: 7x10}
      - {series: 'netdrill_watched_unreachable{node="a", service="shop/db"}', values: 1x10}
      - {series: 'netdrill_watched_unreachable{node="b", service="shop/db"}', values: 1x10}
      - {series: 'netdrill_watched_unusable{service="shop/gone"}', values: 1x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 55s}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="NetdrillWatchedServiceUnreachable", service="shop/db"}', value: 1}
          - {labels: '{alertname="NetdrillWatchedServiceUnusable", service="shop/gone"}', value: 1}

  - name: a monitor that is gone alerts, and one that restarts does not
    interval: 1m
    input_series:
      - {series: 'netdrill_last_round_age_seconds', values: 7 7 stale _ _ 7 7 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 11m}
      - expr: *firing
        eval_time: 13m
        exp_samples: &down
          - {labels: '{alertname="NetdrillMonitorDown"}', value: 1}

  - name: so does one that is scraped, but has stopped playing rounds
    interval: 1m
    input_series:
      - {series: 'netdrill_last_round_age_seconds', values: 0+60x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 16m, exp_samples: *down}
