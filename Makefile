PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

.PHONY: build install setup test lint page bench demo fixtures

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-X shed-ext-rc/internal/version.Version=$(VERSION)' \
		-o bin/ ./cmd/...

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/shed-ext-rc bin/shunt '$(DESTDIR)$(PREFIX)/bin'

setup:
	@scripts/setup.sh test

test: setup
	go test -race -timeout 30m ./...

lint: $(GOLANGCI_LINT) page
	git diff --stat --exit-code internal/gateway/page
	npm --prefix page run --silent lint
	npm --prefix pi run --silent lint
	go vet -tags fixtures ./...
	GOOS=darwin go vet -tags fixtures ./...
	$(GOLANGCI_LINT) run

# BENCH selects a part, such as lanes or speed/sessions=200/list.
# The bundle is committed, so that go build needs no Node.
page:
	@scripts/setup.sh page
	npm --prefix page run --silent build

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
