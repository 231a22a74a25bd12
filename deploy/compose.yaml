# Two lobbies and two nodes on PostgreSQL. docs/deploy.md says how to start it.
name: skirmish

x-server: &server
  image: skirmish:dev
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-lobby: &lobby
  <<: *server
  command: [lobby, --config=/etc/skirmish/skirmish.yaml, "--listen=:7400", "--admin-listen=:7401"]
  environment:
    SKIRMISH_DB: postgres://skirmish:${POSTGRES_PASSWORD:?}@postgres/skirmish?sslmode=disable
    SKIRMISH_NODE_SECRET: ${SKIRMISH_NODE_SECRET:?}
    SKIRMISH_ADMIN_TOKEN: ${SKIRMISH_ADMIN_TOKEN:?}
  volumes: ["./skirmish.yaml:/etc/skirmish/skirmish.yaml:ro"]
  depends_on:
    postgres: {condition: service_healthy}

x-node: &node
  <<: *server
  environment:
    SKIRMISH_LOBBY: http://lobby-a:7401,http://lobby-b:7401
    SKIRMISH_NODE_SECRET: ${SKIRMISH_NODE_SECRET:?}
    SKIRMISH_DATA: /data
    SKIRMISH_ADMIN_LISTEN: ":7411"
    SKIRMISH_ADVERTISE: ${PUBLIC_HOST:-127.0.0.1}
    SKIRMISH_DRAIN_TIMEOUT: 10m
  stop_grace_period: 10m30s
  # So that the lobbies stop after the nodes, and take their last results.
  depends_on: [lobby-a, lobby-b]

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: skirmish
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that first makes the database has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=skirmish]
      interval: 2s
      retries: 30

  lobby-a:
    <<: *lobby
    ports: ["7400:7400", "127.0.0.1:7401:7401"]
  lobby-b:
    <<: *lobby
    ports: ["7402:7400", "127.0.0.1:7403:7401"]

  node-a:
    <<: *node
    command: [node, --id=a, "--listen=:7410", "--admin-url=http://node-a:7411"]
    ports: ["7410:7410/tcp", "7410:7410/udp"]
    volumes: ["node-a:/data"]
  node-b:
    <<: *node
    command: [node, --id=b, "--listen=:7420", "--admin-url=http://node-b:7411"]
    ports: ["7420:7420/tcp", "7420:7420/udp"]
    volumes: ["node-b:/data"]

volumes:
  postgres:
  node-a:
  node-b:
