# Prometheus alert rules. docs/operations.md says what to do about each.
groups:
  - name: skirmish-lobby
    rules:
      - alert: SkirmishDown
        expr: up{job=~"skirmish.*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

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

      - alert: SkirmishNoNodes
        expr: skirmish_lobby_nodes == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No battle node holds a lease, so no match can start.

      - alert: SkirmishNodeUnreachable
        expr: skirmish_lobby_unreachable_nodes > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A node sends heartbeats, but the lobby cannot call it, so it gets no rooms.

      - alert: SkirmishNodeLost
        expr: increase(skirmish_lobby_nodes_lost_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A node was silent for a whole lease, and its matches are void.

      - alert: SkirmishAllocationsUnconfirmed
        expr: min_over_time(skirmish_lobby_unconfirmed_allocations[2m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A node sends heartbeats but gives no definite answers, so its players stay allocating.

      - alert: SkirmishCreatesFailing
        expr: |
          sum without (outcome) (rate(skirmish_lobby_creates_total{outcome!="created"}[5m]))
            / sum without (outcome) (rate(skirmish_lobby_creates_total[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} refuses or misses over a tenth of its creates.

      - alert: SkirmishMatchesVoid
        expr: |
          sum without (outcome) (rate(skirmish_lobby_results_total{outcome=~"void|node_lost|room_absent|handed_over|resume_limit|resume_no_node|checkpoint_damaged"}[10m]))
            / sum without (outcome) (rate(skirmish_lobby_results_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over one match in twenty ends void.

      - alert: SkirmishWaitsLong
        expr: histogram_quantile(0.9, rate(skirmish_lobby_wait_seconds_bucket[10m])) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: In queue {{ $labels.queue }}, one player in ten waits over a minute.

      - alert: SkirmishQueueStalled
        expr: |
          skirmish_lobby_longest_wait_seconds > 300
            unless rate(skirmish_lobby_wait_seconds_count[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Queue {{ $labels.queue }} has had tickets and no match for five minutes.

  - name: skirmish-node
    rules:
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

      - alert: SkirmishTicksOverrun
        expr: rate(skirmish_node_tick_overruns_total[5m]) / rate(skirmish_node_tick_seconds_count[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over one tick in a hundred overruns, so matches stutter.
