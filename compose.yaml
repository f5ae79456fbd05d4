# Two web servers and two workers on PostgreSQL, Redis and Chroma: docs/deployment.md.
x-memoryhub: &memoryhub
  build: .
  restart: unless-stopped
  volumes: [models:/home/memoryhub/models]
  env_file: .env # Every setting in it reaches the servers and the workers.
  environment:
    MEMORYHUB_DATABASE_URL: postgres://memoryhub:${POSTGRES_PASSWORD:?set it in .env}@postgres/memoryhub
    MEMORYHUB_REDIS_URL: redis://redis:6379/0
    MEMORYHUB_CHROMA_URL: http://chroma:8000
    MEMORYHUB_SECRET_KEY: ${MEMORYHUB_SECRET_KEY:?set it in .env}
  depends_on:
    setup: { condition: service_completed_successfully }
    redis: { condition: service_started }
    chroma: { condition: service_started }

services:
  setup:
    <<: *memoryhub
    restart: "no"
    command: sh -c "memoryhub migrate && memoryhub fetch_model"
    depends_on:
      postgres: { condition: service_healthy }
  web:
    <<: *memoryhub
    command: granian --interface asgi --host 0.0.0.0 --port 8422 memoryhub.asgi:application
    deploy: { replicas: 2 }
    ports: ["127.0.0.1:8422-8423:8422"]
  quick-worker:
    <<: *memoryhub
    command: celery -A memoryhub worker -Q quick --concurrency 2
  bulk-worker:
    <<: *memoryhub
    command: celery -A memoryhub worker -Q bulk --concurrency 3

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: memoryhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: pg_isready -h 127.0.0.1 -U memoryhub, interval: 2s, retries: 30 }
  redis:
    image: redis:7
    restart: unless-stopped
    command: redis-server --save ""
  chroma:
    image: chromadb/chroma:1.5.9
    restart: unless-stopped
    volumes: [chroma:/data]

volumes:
  models:
  postgres:
  chroma:
