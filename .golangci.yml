version: "2"

run:
  build-tags: [fixtures]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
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
