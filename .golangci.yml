version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        public-users:
          list-mode: lax
          files: ["**/cmd/**", "**/examples/**", "**/scaffold/lockstep/**", "**/scaffold/state/**"]
          allow:
            - github.com/skirmish/skirmish/internal/lobby/store/postgres/pgtest # a database server for tests
          deny:
            - {pkg: github.com/skirmish/skirmish/internal, desc: it shows what the public API alone can do}
        lobby:
          list-mode: lax
          files: ["**/internal/lobby/**"]
          deny:
            - {pkg: github.com/skirmish/skirmish/internal/node, desc: the lobby knows nodes by their protocol alone}
        node:
          list-mode: lax
          files: ["**/internal/node/**"]
          deny:
            - {pkg: github.com/skirmish/skirmish/internal/lobby, desc: a node knows the lobby by its protocol alone}
        client:
          list-mode: lax
          files: ["**/client/**"]
          deny:
            - {pkg: github.com/skirmish/skirmish/internal/lobby, desc: shared code sits below the lobby}
            - {pkg: github.com/skirmish/skirmish/internal/node, desc: shared code sits below the node}
        shared:
          list-mode: lax
          files: ["**/game/**", "**/internal/protocol/**", "**/internal/config/**", "**/internal/httpd/**", "**/internal/failover/**", "**/internal/certs/**", "**/internal/watched/**", "**/internal/replay/**"]
          deny:
            - {pkg: github.com/skirmish/skirmish/internal/lobby, desc: shared code sits below the lobby}
            - {pkg: github.com/skirmish/skirmish/internal/node, desc: shared code sits below the node}
            - {pkg: github.com/skirmish/skirmish/client, desc: shared code sits below the client}
        rudp:
          list-mode: lax
          files: ["**/rudp/**"]
          allow:
            - github.com/skirmish/skirmish/rudp
            - github.com/skirmish/skirmish/kit
          deny:
            - {pkg: github.com/skirmish/skirmish, desc: rudp is usable alone}
        kit:
          list-mode: lax
          files: ["**/kit/**", "!**/bench/**"]
          allow:
            - github.com/skirmish/skirmish/kit
          deny:
            - {pkg: github.com/skirmish/skirmish, desc: each kit package is usable alone}
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
