# Values for the prometheus-adapter chart, which give the nodes' autoscaler its metric.
# An autoscaler adds pods as a metric rises, so free rooms are turned into the share that is not free.
rules:
  custom:
    - seriesQuery: 'skirmish_node_free_rooms{namespace!="",pod!=""}'
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      name: {matches: "^.*$", as: share_of_rooms_taken}
      metricsQuery: >-
        1 - sum by (<<.GroupBy>>) (skirmish_node_free_rooms{<<.LabelMatchers>>})
        / sum by (<<.GroupBy>>) (skirmish_node_max_rooms{<<.LabelMatchers>>})
