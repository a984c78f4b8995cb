version: "2"

run:
  build-tags: [fixtures]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # The layering that import cycles do not already rule out.
    depguard:
      rules:
        lanes:
          files: ["**/internal/lanes/**"]
          deny:
            - {pkg: shed-ext-rc/internal/tmux, desc: a lane is handed a snapshot}
            - {pkg: shed-ext-rc/internal/hubclient, desc: a lane reports to the hub and does not call it}
        shunt:
          files: ["**/internal/shunt/**"]
          deny:
            - {pkg: shed-ext-rc/internal/tmux, desc: shunt knows nothing of sessions}
            - {pkg: shed-ext-rc/internal/wire, desc: shunt knows nothing of sessions}
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      # The tools' errors are sentences for a model, worded as pi's own are.
      - path: internal/shunt/tools/
        text: error strings

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: shed-ext-rc
    goimports:
      local-prefixes: [shed-ext-rc]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
