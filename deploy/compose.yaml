# PostgreSQL, the team service and nginx on one host. Only nginx is reachable from outside.
# `docker-compose config` accepts this file. Untested beyond that: it has not been started.
name: pact-team

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pact
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [inside]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, pact]
      interval: 5s
      retries: 12

  service:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    environment:
      PACT_TEAM_DATABASE: postgresql://pact@database/pact
      PGPASSWORD: *password
      # Only nginx can connect, so its X-Forwarded-For is the caller's address.
      FORWARDED_ALLOW_IPS: "*"
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    networks: [inside]
    depends_on:
      database:
        condition: service_healthy

  nginx:
    image: nginx:stable
    restart: unless-stopped
    ports: ["443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    networks: [inside, outside]
    depends_on:
      service:
        condition: service_healthy
        restart: true # nginx looks the service's address up once.

networks:
  inside:
    internal: true
  outside:

volumes:
  database:
