# The queues of compose.yaml. See docs/configuration.md.
queues:
  - {name: relay, game: relay}
  - {name: tanks, game: tanks, bot_fill: {after: 10s}}
