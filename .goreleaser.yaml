version: 2
project_name: shed-ext-rc

before:
  hooks:
    - scripts/completions.sh .tools/completions

builds:
  - &binary
    id: shed-ext-rc
    binary: shed-ext-rc
    main: ./cmd/shed-ext-rc
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X shed-ext-rc/internal/version.Version={{ .Env.VERSION }}"]
  - <<: *binary
    id: shunt
    binary: shunt
    main: ./cmd/shunt
  - <<: *binary
    id: shunt-mcp
    binary: shunt-mcp
    main: ./cmd/shunt-mcp

snapshot:
  version_template: "{{ .Env.PACKAGE_VERSION }}"

archives:
  - files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - docs/*
      - {src: .tools/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    description: Start coding agents in tmux, then watch, steer and answer them from anywhere
    maintainer: The shed-ext-rc authors
    license: MIT
    section: devel
    dependencies: [tmux (>= 3.2)]
    recommends: [openssh-client]
    suggests: [rsync]
    contents:
      - {src: .tools/completions/shed-ext-rc.bash, dst: /usr/share/bash-completion/completions/shed-ext-rc}
      - {src: .tools/completions/shed-ext-rc.zsh, dst: /usr/share/zsh/vendor-completions/_shed-ext-rc}
      - {src: .tools/completions/shed-ext-rc.fish, dst: /usr/share/fish/vendor_completions.d/shed-ext-rc.fish}
      - {src: LICENSE, dst: /usr/share/doc/shed-ext-rc/copyright}
      - {src: README.md, dst: /usr/share/doc/shed-ext-rc/README.md}
      - {src: CHANGELOG.md, dst: /usr/share/doc/shed-ext-rc/CHANGELOG.md}
      - {src: docs/, dst: /usr/share/doc/shed-ext-rc/docs}

checksum:
  name_template: checksums.txt
