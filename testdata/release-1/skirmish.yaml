tick: 100ms
node_lease: 3s
allocation: {concurrency: 8, timeout: 2s}
resume: {limit: 50, timeout: 1h}
retention: {history: 200, rooms: 876000h, replays: 876000h, actions: 876000h}
login: {device: true, jwt: {}}
queues:
  - {name: relay, game: relay, rating: {system: elo, initial: 1500, k: 32, master_k: 16, master_from: 2400}}
  - {name: tanks, game: tanks, rating: {system: glicko2, deviation: 350, volatility: 0.06, tau: 0.5}}
  - {name: arena, game: arena, team_size: 1, backfill: true, settings: {seconds: 2}, rating: {system: openskill, beta: 4}}
  - name: squads
    game: arena
    teams: 2
    team_size: 3
    capacity: 1000
    ticket_ttl: 720h
    heroes: [1, 2, 3]
    window: {initial: 100, step: 50, every: 5s, max: 400}
    split: snake
    spectators: {delay: 30s, limit: 32}
    bot_fill: {after: 0s, rated: false}
    max_party: 2
    roles: [{name: tank, count: 1}, {name: damage, count: 2}]
    unique_heroes: true
    regions: []
    ping: {initial: 60, step: 20, every: 5s, max: 200}
    ready_check: {timeout: 10s, cooldown: 30s, max_cooldown: 15m, forgive: 12h}
    private_rooms: {enabled: true, limit: 100, ttl: 720h, min_players: 2}
