# Built with deploy/Dockerfile, and pushed to a registry of your own.
image: skirmish:dev
imagePullSecrets: []

# An existing Secret with the keys db (a postgres:// URL), admin-token and node-secret.
secretName: skirmish

# The configuration file. A change replaces the lobbies one by one.
config:
  queues:
    - {name: relay, game: relay}
    - {name: tanks, game: tanks, bot_fill: {after: 10s}}

# Volumes, such as a word list or the database's authority. Every pod reads each at /etc/skirmish/files/NAME.
# For example: [{name: words, configMap: {name: words}}]
files: []

# The networks of the ingress controller's pods, whose X-Forwarded-For is believed.
trustedProxies: []
# Other sites whose pages may play.
allowOrigins: []

# One host for the lobbies and for every node's wss:// address. It needs trustedProxies.
ingress:
  host: ""
  className: ""
  # A TLS Secret. Leave it empty if the controller has the certificate.
  secretName: ""
  annotations: {}

tls:
  # In place of an ingress: a TLS Secret that names the lobbies' host and nodes.host.
  playersSecretName: ""
  # For the admin listeners: a Secret with tls.crt, tls.key and ca.crt that
  # names RELEASE-admin.NAMESPACE.svc and *.RELEASE-node.NAMESPACE.svc.
  adminSecretName: ""

lobbies:
  replicas: 3
  service:
    type: ClusterIP
    annotations: {}
  # How long a stopping lobby serves on. It must cover the time that your load balancer takes to turn away from a pod.
  stopDelaySeconds: 5
  extraArgs: []
  extraEnv: []
  resources:
    requests: {cpu: 500m, memory: 256Mi}
  # Any more of a pod's spec, such as nodeSelector or tolerations.
  podSpec: {}

nodes:
  # Unless autoscaling is on.
  replicas: 2
  # A name or IPv4 address at which players reach the cluster's node ports.
  # Empty gives them the address of each pod's own machine.
  host: ""
  # Each node has one node port, for UDP and TCP, counting from this one.
  firstPort: 30000
  # The fewest ports to keep routed. Those beyond the replicas let a node that is scaled away finish its matches.
  ports: 10
  service:
    # Those of each node's Service. An ingress must go on reaching a node that drains or has no lobby,
    # which Traefik does only through the Service's own address.
    annotations:
      traefik.ingress.kubernetes.io/service.nativelb: "true"
  # How many nodes an upgrade leaves on the old release, for the players of its logic version.
  holdBack: 0
  maxRooms: 250
  region: ""
  # How long a stopping node lets its matches play on, before it hands them over.
  # With the 30 s for that, it is under the ten minutes that the cluster autoscaler waits for a pod.
  drainSeconds: 540
  storage:
    size: 4Gi
    className: ""
  # It needs the metric of deploy/prometheus-adapter.yaml.
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    # The share of rooms to keep free.
    freePercent: 30
  extraArgs: []
  extraEnv: []
  # A CPU limit would stall ticks.
  resources:
    requests: {cpu: "1", memory: 512Mi}
  podSpec: {}

# For the Prometheus Operator.
podMonitor:
  enabled: false
  labels: {}
