x-footnote: &footnote
  build: .
  env_file: .env
  environment:
    REDIS_URL: redis://redis:6379
    FOOTNOTE_DATA: /data
    FOOTNOTE_STATE: /state
  volumes:
    - ${FOOTNOTE_DATA:-./data}:/data:ro
  depends_on:
    redis:
      condition: service_healthy
  init: true
  restart: unless-stopped

services:
  bot:
    <<: *footnote
    command: bot

  worker:
    <<: *footnote
    command: worker
    stop_grace_period: 5m # A worker finishes the questions in hand.

  redis:
    image: redis:7-alpine
    command: redis-server --appendonly yes --maxmemory-policy noeviction
    volumes:
      - redis:/data
    healthcheck:
      test: redis-cli ping | grep PONG
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  redis:
