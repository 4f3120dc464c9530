# One app, PostgreSQL, and WORKERS containers that infer one model of the app.
# docs/fleet.md has the commands.
name: rummage

x-rummage: &rummage
  image: rummage
  pull_policy: never
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  store:
    image: postgres:17
    # Each worker container uses up to four connections.
    command: [postgres, -c, max_connections=400]
    environment:
      POSTGRES_USER: rummage
      POSTGRES_PASSWORD: &password ${STORE_PASSWORD:?choose a password for the store}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that creates the database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rummage]
      interval: 1s
      retries: 60

  # Put your own app here.
  shop:
    <<: *rummage
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [demo, --serve, --port, "8080"]
    healthcheck:
      test: [CMD, bash, -c, ": < /dev/tcp/127.0.0.1/8080"]
      interval: 1s
      retries: 60

  worker:
    <<: *rummage
    scale: ${WORKERS:-3}
    # A plain-HTTP service name is not a secure context: there, an app has no Secure
    # cookies, crypto.subtle or service workers. localhost is one, so the workers
    # share the app's network.
    network_mode: service:shop
    command:
      - explore
      - http://localhost:8080
      - --store=postgres://rummage@store/rummage
      - --run=${RUN:-shop}
      - --time=${TIME:-2m}
      - --workers=2
      # A container's default seccomp profile keeps Chromium's sandbox from starting.
      - --no-sandbox
    environment:
      PGPASSWORD: *password
    shm_size: 512m
    depends_on:
      store: {condition: service_healthy}
      shop: {condition: service_healthy}

  report:
    <<: *rummage
    profiles: [report]
    command:
      - report
      - --store=postgres://rummage@store/rummage
      - --run=${RUN:-shop}
    environment:
      PGPASSWORD: *password
    depends_on:
      store: {condition: service_healthy}

volumes:
  store:
