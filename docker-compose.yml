# docker compose up --build --detach && docker compose logs web
#
# There is no password to set or to leave at a default: PostgreSQL listens only on a socket in a volume, and the
# secret key is made on first start in another. Only these containers mount them.
name: rankwell

x-rankwell: &rankwell
  build: .
  restart: unless-stopped
  init: true
  # A value here would override .env, so each is only a default.
  environment:
    DATABASE_URL: ${DATABASE_URL:-postgres:///rankwell?host=/var/run/postgresql&user=rankwell}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    RANKWELL_URL: ${RANKWELL_URL:-http://127.0.0.1:8000}
    RANKWELL_PROXIES: ${RANKWELL_PROXIES:-}
    RANKWELL_PROCESSES: ${RANKWELL_PROCESSES:-2}
    EMAIL_URL: ${EMAIL_URL:-}
    EMAIL_FROM: ${EMAIL_FROM:-}
    EMAIL_CONNECTIONS: ${EMAIL_CONNECTIONS:-}
    EMAIL_LIMIT: ${EMAIL_LIMIT:-}
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
    - socket:/var/run/postgresql

services:
  web:
    <<: *rankwell
    command: [web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${RANKWELL_BIND:-127.0.0.1:8000}:8000
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
      interval: 5s
      timeout: 5s
      start_period: 2m

  worker:
    <<: *rankwell
    command: [worker]
    deploy:
      replicas: ${RANKWELL_WORKERS:-1}
    # The web service migrates before it becomes healthy.
    depends_on:
      web: { condition: service_healthy }

  beat:
    <<: *rankwell
    command: [beat]
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    network_mode: none
    environment:
      POSTGRES_USER: rankwell
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - socket:/var/run/postgresql
    healthcheck:
      # Over loopback, as the server that runs during the first start answers on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rankwell]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only wake-ups and counters, so nothing is saved.
    command: [redis-server, --save, "", --maxmemory, 128mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
  socket:
