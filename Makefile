export CGO_ENABLED := 0

# The benchmark suite to run, and flags for it. See bench/README.md.
SUITE ?= speed
ARGS ?=

.PHONY: build demo test bench lint lint-go lint-js cross

build:
	go build -o bin/rummage ./cmd/rummage

# Exit code 1 means findings, which is what the demo is for.
demo: build
	@scripts/install demo
	bin/rummage demo $(ARGS) || test $$? -eq 1

test:
	@scripts/install test
	go test -timeout 15m ./...

bench:
	@scripts/install bench
	go run ./bench $(SUITE) $(ARGS)

lint: lint-go lint-js

lint-go:
	@scripts/install lint
	bin/golangci-lint run

lint-js:
	@scripts/install lint
	node_modules/.bin/oxlint --deny-warnings
	node_modules/.bin/tsc --checkJs --strict

# The benchmarks need Linux, so the other systems build all but them.
PORTABLE := . ./cmd/... ./examples/... ./extend/... ./internal/... ./ui/...

cross:
	GOOS=linux GOARCH=amd64 go build ./...
	GOOS=darwin GOARCH=arm64 go build $(PORTABLE)
	GOOS=windows GOARCH=amd64 go build $(PORTABLE)
