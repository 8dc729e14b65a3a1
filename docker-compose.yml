# Hardwon for a team. docs/deployment.md says what to put in .env.

x-hardwon: &hardwon
  build:
    context: .
    args:
      UID: ${HARDWON_UID:-1000}
  restart: unless-stopped
  init: true
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://hardwon@postgres/hardwon
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis/0
    HARDWON_DATA: /data
    HARDWON_PUBLIC_URL: ${HARDWON_PUBLIC_URL:-http://localhost:8000}
  volumes:
    - data:/data
    - ${HARDWON_WORKSPACES:?Set HARDWON_WORKSPACES in .env}:/workspaces
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *hardwon
    # setuplink fails once there is an administrator.
    command: sh -c "hardwon manage migrate --no-input && (hardwon manage setuplink 2>/dev/null || true)"
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *hardwon
    command: >
      granian --interface wsgi --host 0.0.0.0 --port 8000 --workers 2 --blocking-threads 8
      --workers-kill-timeout 5 hardwon.wsgi:application
    ports:
      - ${HARDWON_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://localhost:8000/healthz')"]

  worker:
    <<: *hardwon
    command: celery --app hardwon.celery worker --without-mingle --without-gossip --without-heartbeat

  scheduler:
    <<: *hardwon
    command: celery --app hardwon.celery beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hardwon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the socket answers while the database is still being created.
      test: [CMD, pg_isready, --host, localhost, --username, hardwon]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    # The queue only wakes workers, so nothing in it needs saving.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
