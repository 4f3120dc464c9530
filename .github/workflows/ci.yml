name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      # scripts/install names Debian 12's packages.
      image: golang:1.26-bookworm
      # The tests make namespaces, and need their orphaned processes reaped.
      options: --privileged --init
    env:
      GOTOOLCHAIN: auto
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20, package-manager-cache: false }
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run: { shell: bash }
    env:
      CGO_ENABLED: "0"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: { go-version-file: go.mod }
      - run: go build -o bin/ ./cmd/rummage
      # Both runners come with Chrome.
      - run: scripts/smoke "bin/rummage$(go env GOEXE)"
