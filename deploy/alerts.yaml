# Prometheus alert rules. docs/runbook.md says what to do about each.
# What every lobby reports alike is taken once, and what each counts for itself is added up.
groups:
  - name: skirmish-process
    rules:
      - alert: SkirmishDown
        expr: up{job=~"skirmish.*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: SkirmishCertificateExpiring
        expr: skirmish_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: warning}
        annotations:
          summary: The certificate of --{{ $labels.flag }} expires within a week.

      - alert: SkirmishFileUnusable
        expr: skirmish_file_unusable == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The file of --{{ $labels.flag }} is missing or bad, so an older one is in force and a restart may fail.

  - name: skirmish-lobby
    rules:
      - alert: SkirmishStoreFailing
        expr: increase(skirmish_lobby_commit_failures_total[1m]) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The lobby cannot commit, so players get 503.

      - alert: SkirmishCommitsSlow
        expr: histogram_quantile(0.99, rate(skirmish_lobby_commit_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One commit in a hundred takes over 250 ms.

      - alert: SkirmishLobbyLost
        expr: sum without (instance, pod) (increase(skirmish_lobby_takeovers_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A lobby died or stalled, and the others took over its queues and rooms.

      - alert: SkirmishLobbyFallingBehind
        expr: increase(skirmish_lobby_resyncs_total[10m]) > 3
        labels: {severity: warning}
        annotations:
          summary: A lobby keeps losing track of the others' changes, and reads every ticket again.

      - alert: SkirmishQueueUnmatched
        expr: max without (instance, pod) (skirmish_lobby_unmatched_queues) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No lobby matches some queue, so its players wait.

      - alert: SkirmishConfigStale
        expr: skirmish_lobby_config_stale == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A lobby refused its configuration file, so older queues are in force and a restart may fail.

      - alert: SkirmishNoNodes
        expr: max without (instance, pod) (skirmish_lobby_nodes) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No battle node holds a lease, so no match can start.

      - alert: SkirmishNoFreeRooms
        expr: |
          max without (instance, pod) (skirmish_lobby_free_rooms) == 0
            and max without (instance, pod) (skirmish_lobby_nodes) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Every node is full or draining, so no match can start or be resumed.

      - alert: SkirmishNodeUnreachable
        expr: skirmish_lobby_unreachable_nodes > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A node sends heartbeats, but the lobby cannot call it, so it gets no rooms.

      - alert: SkirmishNodeLost
        expr: max without (instance, pod) (increase(skirmish_lobby_nodes_lost_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A node was silent for a whole lease, so its matches are resumed elsewhere or void.

      - alert: SkirmishAllocationsUnconfirmed
        expr: min_over_time(skirmish_lobby_unconfirmed_allocations[2m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A node sends heartbeats but gives no definite answers, so its players stay allocating.

      - alert: SkirmishCreatesFailing
        expr: |
          sum without (outcome, instance, pod) (rate(skirmish_lobby_creates_total{outcome!="created"}[5m]))
            / sum without (outcome, instance, pod) (rate(skirmish_lobby_creates_total[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} refuses or misses over a tenth of its creates.

      - alert: SkirmishMatchesVoid
        expr: |
          sum without (outcome, instance, pod) (rate(skirmish_lobby_results_total{outcome!~"finished|no_show|operator_void"}[10m]))
            / sum without (outcome, instance, pod) (rate(skirmish_lobby_results_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over one match in twenty ends void.

      - alert: SkirmishResumesFailing
        expr: |
          sum without (instance, pod) (
            increase(skirmish_lobby_results_total{outcome=~"resume_limit|resume_no_node|checkpoint_damaged"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: An interrupted match could not be resumed, for the cause {{ $labels.outcome }}.

      - alert: SkirmishWaitsLong
        expr: histogram_quantile(0.9, sum without (instance, pod) (rate(skirmish_lobby_wait_seconds_bucket[10m]))) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: In queue {{ $labels.queue }}, one player in ten waits over a minute.

      - alert: SkirmishQueueStalled
        expr: |
          max without (instance, pod) (skirmish_lobby_longest_wait_seconds) > 300
            unless sum without (instance, pod) (rate(skirmish_lobby_wait_seconds_count[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Queue {{ $labels.queue }} has had tickets and no match for five minutes.

  - name: skirmish-node
    rules:
      - alert: SkirmishHeartbeatsFailing
        expr: rate(skirmish_node_heartbeat_failures_total[1m]) > 0.1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A node gets no lease from any lobby.

      - alert: SkirmishDrainLong
        expr: skirmish_node_draining == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A node has been draining for half an hour.

      - alert: SkirmishResultsWaiting
        expr: min_over_time(skirmish_node_outbox_depth[2m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A node holds results that the lobby has not taken, so their players stay matched.

      - alert: SkirmishOutboxFailing
        expr: increase(skirmish_node_outbox_failures_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: A node cannot write its outbox, so a crash would lose results.

      - alert: SkirmishJournalFailing
        expr: increase(skirmish_node_journal_failures_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A node cannot write its journal, so a restart would take its matches further back.

      - alert: SkirmishJournalSlow
        expr: histogram_quantile(0.99, rate(skirmish_node_journal_sync_seconds_bucket[5m])) > 0.16
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One write of the journal in a hundred takes over 160 ms, so a crash would lose more play.

      - alert: SkirmishCheckpointsFailing
        expr: increase(skirmish_node_checkpoint_failures_total[1m]) > 3
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: No lobby takes a node's checkpoints, so its matches depend on its disk and its players.

      - alert: SkirmishMatchesUnsaved
        expr: increase(skirmish_node_unsaved_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A match can no longer be saved, so it would be void if its node failed.

      - alert: SkirmishTicksOverrun
        expr: rate(skirmish_node_tick_overruns_total[5m]) / rate(skirmish_node_tick_seconds_count[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over one tick in a hundred overruns, so matches stutter.
