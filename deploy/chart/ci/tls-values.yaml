tls: {playersSecretName: play-tls, adminSecretName: admin-tls}
allowOrigins: ["https://play.example.com"]
imagePullSecrets: [{name: registry}]
config:
  queues: [{name: tanks, game: tanks, capacity: 1000000}]
files: [{name: words, configMap: {name: words}}]
lobbies:
  stopDelaySeconds: 30
  extraArgs: [--words=/etc/skirmish/files/words/en.txt]
  extraEnv: [{name: SKIRMISH_LOG_LEVEL, value: info}]
  service: {type: LoadBalancer}
nodes:
  extraArgs: [--words=/etc/skirmish/files/words/en.txt]
  extraEnv: [{name: GOGC, value: "100"}]
  host: nodes.example.com
  storage: {className: fast}
podMonitor: {enabled: true, labels: {release: prometheus}}
