# Run with: promtool test rules deploy/alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy lobby and node raise nothing
    interval: 30s
    input_series:
      - {series: skirmish_lobby_commit_failures_total, values: 0x60}
      - {series: 'skirmish_lobby_commit_seconds_bucket{le="0.008"}', values: 0+100x60}
      - {series: 'skirmish_lobby_commit_seconds_bucket{le="+Inf"}', values: 0+100x60}
      - {series: 'up{job="skirmish"}', values: 1x60}
      - {series: skirmish_lobby_nodes, values: 2x60}
      - {series: skirmish_lobby_unreachable_nodes, values: 0x60}
      - {series: 'skirmish_lobby_longest_wait_seconds{queue="q",instance="a"}', values: 0+30x60}
      - {series: 'skirmish_lobby_longest_wait_seconds{queue="q",instance="b"}', values: 0+30x60}
      - {series: 'skirmish_lobby_wait_seconds_count{queue="q",instance="a"}', values: 0+100x60}
      - {series: skirmish_certificate_expiry_timestamp_seconds, values: 2592000x60}
      - {series: skirmish_file_unusable, values: 0x58 1 1}
      - {series: skirmish_lobby_takeovers_total, values: 1x60}
      - {series: skirmish_lobby_resyncs_total, values: 1x55 2x4}
      - {series: skirmish_lobby_unmatched_queues, values: 0x59 1}
      - {series: skirmish_lobby_config_stale, values: 0x60}
      - {series: skirmish_lobby_free_rooms, values: 50x58 0 0}
      - {series: 'skirmish_lobby_results_total{outcome="resume_no_node"}', values: 0x60}
      - {series: skirmish_node_heartbeat_failures_total, values: 0x55 3x4}
      - {series: skirmish_node_draining, values: 0x40 1x19}
      - {series: skirmish_lobby_nodes_lost_total, values: 1x60}
      - {series: skirmish_lobby_unconfirmed_allocations, values: 0x56 1 0 1 1}
      - {series: 'skirmish_lobby_creates_total{node="a",outcome="created"}', values: 0+100x60}
      - {series: 'skirmish_lobby_creates_total{node="a",outcome="refused"}', values: 0+1x60}
      - {series: 'skirmish_lobby_results_total{outcome="finished"}', values: 0+100x60}
      - {series: 'skirmish_lobby_results_total{outcome="void"}', values: 0+1x60}
      - {series: 'skirmish_lobby_wait_seconds_bucket{queue="q",le="8"}', values: 0+100x60}
      - {series: 'skirmish_lobby_wait_seconds_bucket{queue="q",le="+Inf"}', values: 0+100x60}
      - {series: skirmish_node_outbox_depth, values: 0x56 3 0 1 2}
      - {series: skirmish_node_outbox_failures_total, values: 0x60}
      - {series: skirmish_node_journal_failures_total, values: 0x60}
      - {series: 'skirmish_node_journal_sync_seconds_bucket{le="0.01"}', values: 0+100x60}
      - {series: 'skirmish_node_journal_sync_seconds_bucket{le="+Inf"}', values: 0+100x60}
      - {series: skirmish_node_checkpoint_failures_total, values: 0x55 2x4}
      - {series: skirmish_node_unsaved_total, values: 0x60}
      - {series: skirmish_node_tick_overruns_total, values: 0+1x60}
      - {series: skirmish_node_tick_seconds_count, values: 0+1000x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: []}

  - name: each rule fires on its fault, once however many lobbies see it
    interval: 30s
    input_series:
      - {series: skirmish_lobby_commit_failures_total, values: 0+1x60}
      - {series: 'skirmish_lobby_commit_seconds_bucket{le="0.512"}', values: 0+100x60}
      - {series: 'skirmish_lobby_commit_seconds_bucket{le="+Inf"}', values: 0+100x60}
      - {series: 'up{job="skirmish"}', values: 0x60}
      - {series: skirmish_lobby_nodes, values: 0x60}
      - {series: 'skirmish_lobby_nodes{namespace="full"}', values: 2x60}
      - {series: 'skirmish_lobby_free_rooms{namespace="full"}', values: 0x60}
      - {series: skirmish_lobby_free_rooms, values: 0x60}
      - {series: skirmish_certificate_expiry_timestamp_seconds, values: 86400x60}
      - {series: skirmish_file_unusable, values: 1x60}
      - {series: skirmish_lobby_takeovers_total, values: 0x55 1x4}
      - {series: skirmish_lobby_resyncs_total, values: 0+1x60}
      - {series: 'skirmish_lobby_unmatched_queues{instance="a"}', values: 1x60}
      - {series: 'skirmish_lobby_unmatched_queues{instance="b"}', values: 1x60}
      - {series: skirmish_lobby_config_stale, values: 1x60}
      - {series: 'skirmish_lobby_results_total{outcome="resume_no_node"}', values: 0x55 1x4}
      - {series: skirmish_node_heartbeat_failures_total, values: 0+15x60}
      - {series: skirmish_node_draining, values: 1x60}
      - {series: skirmish_lobby_unreachable_nodes, values: 1x60}
      - {series: 'skirmish_lobby_longest_wait_seconds{queue="q"}', values: 0+30x60}
      - {series: skirmish_lobby_nodes_lost_total, values: 0x55 1x4}
      - {series: skirmish_lobby_unconfirmed_allocations, values: 1x60}
      - {series: 'skirmish_lobby_creates_total{node="a",outcome="created"}', values: 0+100x60}
      - {series: 'skirmish_lobby_creates_total{node="a",outcome="refused"}', values: 0+20x60}
      - {series: 'skirmish_lobby_results_total{outcome="finished"}', values: 0+100x60}
      - {series: 'skirmish_lobby_results_total{outcome="node_lost"}', values: 0+10x60}
      - {series: 'skirmish_lobby_wait_seconds_bucket{queue="q",le="128"}', values: 0+100x60}
      - {series: 'skirmish_lobby_wait_seconds_bucket{queue="q",le="+Inf"}', values: 0+100x60}
      - {series: skirmish_node_outbox_depth, values: 2x60}
      - {series: skirmish_node_outbox_failures_total, values: 0+1x60}
      - {series: skirmish_node_journal_failures_total, values: 0+1x60}
      - {series: 'skirmish_node_journal_sync_seconds_bucket{le="0.5"}', values: 0+100x60}
      - {series: 'skirmish_node_journal_sync_seconds_bucket{le="+Inf"}', values: 0+100x60}
      - {series: skirmish_node_checkpoint_failures_total, values: 0+10x60}
      - {series: skirmish_node_unsaved_total, values: 0x55 1x4}
      - {series: skirmish_node_tick_overruns_total, values: 0+50x60}
      - {series: skirmish_node_tick_seconds_count, values: 0+1000x60}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 30m, exp_samples: [{labels: "{}", value: 28}]}
      - {expr: 'max(count by (alertname) (ALERTS))', eval_time: 30m, exp_samples: [{labels: "{}", value: 1}]}
