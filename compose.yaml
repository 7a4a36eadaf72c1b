# Earleaf on one machine, with PostgreSQL, workers and HTTPS. See docs/deployment.md.
name: earleaf

x-earleaf: &earleaf
  build:
    context: .
    args:
      TORCH_BACKEND: ${TORCH_BACKEND:-cpu}
  environment:
    EARLEAF_DATABASE_URL: postgresql://earleaf@postgres/earleaf
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    EARLEAF_PUBLIC_URL: https://${DOMAIN:?set DOMAIN to this machine's public name}
    FORWARDED_ALLOW_IPS: "*" # only Caddy can reach it
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
  init: true
  restart: unless-stopped

services:
  web: *earleaf

  worker:
    <<: *earleaf
    command: [earleaf, worker]
    healthcheck:
      disable: true # it has no port; the status page shows its heartbeat
    deploy:
      replicas: ${WORKERS:-1}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: earleaf
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - records:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=earleaf]
      interval: 5s
    restart: unless-stopped

  caddy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${DOMAIN}", --to, "web:8501"]
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data
    restart: unless-stopped

volumes:
  data:
  records:
  certificates:
