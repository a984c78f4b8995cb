PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# A package's version must start with a digit and rise, with or without a tag.
PACKAGE_VERSION = $(shell (git describe --tags 2>/dev/null || echo 0.0.0-$$(git rev-list --count HEAD)) | sed 's/^v//; s/-/+/; s/-/./g')

GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

GORELEASER_VERSION := v2.17.0
GORELEASER := .tools/goreleaser-$(GORELEASER_VERSION)/goreleaser
GOVULNCHECK_VERSION := v1.10.0
FUZZTIME ?= 1m

.PHONY: build install dist setup test test-newest soak fuzz vulncheck lint page bench demo fixtures

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-X shed-ext-rc/internal/version.Version=$(VERSION)' \
		-o bin/ ./cmd/...

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/shed-ext-rc bin/shunt bin/shunt-mcp '$(DESTDIR)$(PREFIX)/bin'

dist: $(GORELEASER)
	VERSION='$(VERSION)' PACKAGE_VERSION='$(PACKAGE_VERSION)' $(GORELEASER) release --snapshot --clean

setup:
	@scripts/setup.sh test

test: setup
	go test -race -timeout 30m ./...

# Without their stamps, the next make setup puts the pinned agents back.
test-newest: setup
	rm -f e2e/agents/node_modules/.installed-* pi/node_modules/.installed-*
	npm --prefix e2e/agents install --no-save @openai/codex@latest @anthropic-ai/claude-code@latest opencode-ai@latest
	npm --prefix pi install --no-save @earendil-works/pi-coding-agent@latest
	go test -race -count 1 -timeout 30m ./e2e/lanes ./e2e/shunt ./e2e/gateway

soak: setup
	go test -count 1 -v -timeout 90m ./e2e/soak -full

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@$(GOVULNCHECK_VERSION) ./cmd/...

lint: $(GOLANGCI_LINT) page
	git diff --stat --exit-code internal/gateway/page
	npm --prefix page run --silent lint
	npm --prefix pi run --silent lint
	go vet -tags fixtures ./...
	GOOS=darwin go vet -tags fixtures ./...
	$(GOLANGCI_LINT) run

# The bundle is committed, so that go build needs no Node.
page:
	@scripts/setup.sh page
	npm --prefix page run --silent build

# BENCH selects a part, such as lanes or speed/sessions=200/list.
bench:
	@scripts/setup.sh bench
	go test -run '^$$' -bench '/$(BENCH)' -timeout 30m ./e2e/bench

demo: build
	@scripts/setup.sh demo
	go build -o .tools/demo ./e2e/demo
	@.tools/demo $(if $(PAGE),-page)

# Records testdata/screens and testdata/records again, from the pinned agents, and
# draws the README's picture.
fixtures: setup
	go test -tags fixtures -count 1 ./e2e/capture
	go test -tags fixtures -count 1 -run Screenshots ./e2e/gateway

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(GORELEASER):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/goreleaser/goreleaser/v2@$(GORELEASER_VERSION)
