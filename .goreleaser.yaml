# `goreleaser release --snapshot --clean` builds everything into dist/ and publishes nothing.
version: 2
project_name: rummage

before:
  hooks:
    - scripts/completions

builds:
  - main: ./cmd/rummage
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/rummage-test/rummage/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: bin/completions/*, dst: completions }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    section: devel
    homepage: https://github.com/rummage-test/rummage
    maintainer: The Rummage authors
    license: MIT
    description: |-
      scriptless tester for web and desktop apps
      Rummage uses an app as a tireless person would, draws a map of it, and
      hands back each fault as a few steps that reproduce it.
    # Web apps need a browser. Charts and reports do not, so it is no dependency.
    recommends:
      - chromium-headless-shell | chromium | google-chrome-stable | microsoft-edge-stable
      - fonts-liberation
      - ca-certificates
    # Desktop apps, then Java ones and their coverage.
    suggests: [xvfb, dbus-daemon, at-spi2-core, bubblewrap, libatk-wrapper-java-jni, x11-utils, libjacoco-java]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/rummage/copyright }
      - { src: README.md, dst: /usr/share/doc/rummage/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/rummage/CHANGELOG.md }
      - { src: docs/*, dst: /usr/share/doc/rummage/docs/ }
      - { src: bin/completions/rummage.bash, dst: /usr/share/bash-completion/completions/rummage }
      - { src: bin/completions/rummage.zsh, dst: /usr/share/zsh/vendor-completions/_rummage }
      - { src: bin/completions/rummage.fish, dst: /usr/share/fish/vendor_completions.d/rummage.fish }

release:
  draft: true

# CHANGELOG.md is written by hand.
changelog:
  disable: true
