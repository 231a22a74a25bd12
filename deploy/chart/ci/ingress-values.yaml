ingress: {host: play.example.com, className: traefik, secretName: play-tls}
trustedProxies: [10.0.0.0/8, "fd00::/8"]
allowOrigins: ["https://*.example.com"]
nodes:
  region: eu
  ports: 1
  holdBack: 1
  autoscaling: {enabled: true, maxReplicas: 3}
  extraArgs: [--join-timeout=20s]
  podSpec: {nodeSelector: {pool: games}}
podMonitor: {enabled: true}
