# docs/deployment.md shows how to start each profile.
name: baton

x-settings: &settings
  BATON_TOKEN: ${BATON_TOKEN:?choose a token to sign in with}
  BATON_PUBLIC_URL: ${BATON_PUBLIC_URL:-}
  BATON_OIDC_ISSUER: ${BATON_OIDC_ISSUER:-}
  BATON_OIDC_CLIENT_ID: ${BATON_OIDC_CLIENT_ID:-}
  BATON_OIDC_CLIENT_SECRET: ${BATON_OIDC_CLIENT_SECRET:-}
  BATON_SMTP_URL: ${BATON_SMTP_URL:-}
  BATON_MAIL_FROM: ${BATON_MAIL_FROM:-}
  BATON_MAIL_ALLOWED_DOMAINS: ${BATON_MAIL_ALLOWED_DOMAINS:-}
  OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
  OPENAI_API_KEY: ${OPENAI_API_KEY:-}
  OPENAI_MODEL: ${OPENAI_MODEL:-}

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  # Longer than BATON_SHUTDOWN_SECONDS.
  stop_grace_period: 30s

x-replica: &replica
  <<: *app
  profiles: [postgres]
  environment:
    <<: *settings
    DATABASE_URL: postgres://baton@postgres/baton
    PGPASSWORD: ${POSTGRES_PASSWORD:-baton}
  volumes: [shared-files:/data]
  depends_on:
    postgres: {condition: service_healthy}

services:
  baton:
    <<: *app
    environment: *settings
    ports: ["127.0.0.1:8040:8040"]
    volumes: [data:/data]

  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8041:8040"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8042:8040"]

  postgres:
    profiles: [postgres]
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: baton
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-baton}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, as the socket answers while the image is still setting the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=baton]
      interval: 2s
      retries: 30

  model:
    profiles: [model]
    image: ghcr.io/ggml-org/llama.cpp:server
    restart: unless-stopped
    command: [--hf-repo, "${LOCAL_MODEL:-Qwen/Qwen2.5-1.5B-Instruct-GGUF}", --host, 0.0.0.0, --port, "8080"]
    environment:
      LLAMA_CACHE: /models
    volumes: [models:/models]

volumes:
  data:
  shared-files:
  postgres:
  models:
