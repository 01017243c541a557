# PostgreSQL, a server, two workers and a runner. docs/deploying.md has the steps.
name: darner

x-darner: &darner
  image: localhost/darner
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  stop_grace_period: 60s

x-settings: &settings
  DARNER_DATABASE_URL: postgresql://darner:${POSTGRES_PASSWORD:?}@postgres/darner
  DARNER_SECRET_KEY: ${DARNER_SECRET_KEY:?}
  DARNER_PUBLIC_URL: ${DARNER_PUBLIC_URL:-http://127.0.0.1:8740}
  DARNER_METRICS_TOKEN: ${DARNER_METRICS_TOKEN:-}
  DARNER_LOG_FORMAT: json
  DARNER_SANDBOX: runners

services:
  postgres:
    # The image's pg_dump, which `darner backup` runs, reads no newer server than this.
    image: docker.io/library/postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: darner
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    # Each server and worker may open some 60 connections.
    command: [postgres, -c, max_connections=300]
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=darner]
      interval: 5s

  server:
    <<: *darner
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, --no-worker, --json]
    environment: *settings
    # Put a proxy that speaks https in front of this.
    ports: ["127.0.0.1:8740:8740"]
    volumes: ["server:/var/lib/darner"]
    networks: [database, default]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python3, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8740/readyz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *darner
    command: [worker, --json]
    environment: *settings
    deploy: {replicas: 2}
    networks: [database, default]
    depends_on:
      server: {condition: service_healthy}

  # It runs what a model wrote, so it has no key and no way to the database.
  runner:
    <<: *darner
    command: [runner, "http://server:8740", --allow-http, --json]
    environment:
      DARNER_RUNNER_TOKEN: ${DARNER_RUNNER_TOKEN:-}
      DARNER_LOG_FORMAT: json
    # It finishes the jobs that have begun.
    stop_grace_period: 20m
    # bubblewrap makes namespaces and mounts /proc, which the default profiles forbid.
    security_opt: [no-new-privileges, seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    volumes: ["runner:/var/lib/darner"]
    depends_on:
      server: {condition: service_healthy}

networks:
  default: {}
  database: {internal: true}

volumes:
  postgres: {}
  server: {}
  runner: {}
