# Build from the repository's root: docker build -f deploy/Dockerfile -t rummage .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /rummage ./cmd/rummage

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 rummage
COPY --from=build /rummage /usr/local/bin/rummage
# A number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /home/rummage
# tini reaps the browser's orphaned processes.
ENTRYPOINT ["tini", "--", "rummage"]
CMD ["--help"]
