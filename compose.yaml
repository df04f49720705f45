# Untested: no Docker engine has run this file yet.
#
#   echo POSTGRES_PASSWORD=$(openssl rand -hex 24) >> .env   # MEMORYHUB_* settings go there too
#   docker compose up --detach
#   docker compose run --rm web init --workspace Acme --email you@example.com

x-memoryhub: &memoryhub
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    MEMORYHUB_DATABASE_URL: postgresql://memoryhub:${POSTGRES_PASSWORD:?}@postgres/memoryhub
    MEMORYHUB_BROKER_URL: redis://redis
    MEMORYHUB_LOG_FORMAT: json
  volumes:
    - data:/data # the secret key, uploaded files and the embedding model
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *memoryhub
    command: web --host 0.0.0.0
    ports:
      - 127.0.0.1:8000:8000
  worker:
    <<: *memoryhub
    command: worker
  beat:
    <<: *memoryhub
    command: beat

  postgres:
    image: postgres:18
    restart: unless-stopped
    # By default PostgreSQL logs the values of statements that fail.
    command: postgres -c log_min_messages=log -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: memoryhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: pg_isready --host localhost --username memoryhub
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    restart: unless-stopped

volumes:
  data:
  postgres:
