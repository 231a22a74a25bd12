tls: {playersSecretName: play-tls, adminSecretName: admin-tls}
allowOrigins: ["https://play.example.com"]
imagePullSecrets: [{name: registry}]
config:
  queues: [{name: tanks, game: tanks, capacity: 1000000}]
lobbies:
  service: {type: LoadBalancer}
nodes:
  host: nodes.example.com
  storage: {className: fast}
podMonitor: {enabled: true, labels: {release: prometheus}}
