# askgrc in production. docs/operations.md tells how to start it; `make drills` runs these very commands.
# It needs Compose 2.24 or later, for an env_file that is not required.
name: askgrc

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

x-askgrc: &askgrc
  <<: *service
  build:
    context: .
    dockerfile: ops/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes:
    - home:/var/lib/askgrc
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://askgrc:${POSTGRES_PASSWORD:?see docs/operations.md}@postgres:5432/askgrc
    REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/operations.md}@redis:6379/0
    ASKGRC_SECRET_KEY: ${ASKGRC_SECRET_KEY:?see docs/operations.md}
    ASKGRC_FLOWER_PASSWORD: ${ASKGRC_FLOWER_PASSWORD:?see docs/operations.md}
    ASKGRC_AI_ENVIRONMENT: ${ASKGRC_AI_ENVIRONMENT:-prod}
    ASKGRC_HOME: /var/lib/askgrc
    ASKGRC_PULSE_FILE: /tmp/pulse
    # A proxy on the host reaches the container from Docker's gateway.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-pulse: &pulse
  <<: *health
  test: [CMD-SHELL, find /tmp/pulse -mmin -1 | grep -q .]

services:
  postgres:
    <<: *service
    image: postgres:17
    # By default it logs a failed statement and the failing row, which can hold a question or a record.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: askgrc
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/operations.md}
    shm_size: 256mb
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -p, "5432", -U, askgrc]

  redis:
    <<: *service
    image: redis:7
    # Nothing is saved: jobs are rows in PostgreSQL, and workers send lost messages again.
    command:
      [redis-server, --bind, 0.0.0.0, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/operations.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/operations.md}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]

  migrate:
    <<: *askgrc
    command: [askgrc, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *askgrc
    command: [askgrc, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${WEB_ADDRESS:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]

  worker:
    <<: *askgrc
    command: [askgrc, worker, --queue, questions]
    # Longer than a question's deadline, so that a stop loses none.
    stop_grace_period: 80s
    healthcheck: *pulse

  bulk-worker:
    <<: *askgrc
    command: [askgrc, worker, --queue, bulk]
    stop_grace_period: 80s
    # When cores are short, questions come first.
    cpu_shares: 256
    healthcheck: *pulse

  beat:
    <<: *askgrc
    command: [askgrc, beat]
    # A fixed name, so that it cannot be scaled: two would run each task twice.
    container_name: ${COMPOSE_PROJECT_NAME:-askgrc}-beat
    healthcheck: *pulse

  flower:
    <<: *askgrc
    command: [askgrc, flower, --host, 0.0.0.0, --port, "5555"]
    mem_limit: 512m
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5555/healthcheck')"]

  ollama:
    <<: *service
    image: ollama/ollama
    # docs/providers.md tells how to start it and pull a model.
    profiles: [ollama]
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      <<: *health
      test: [CMD, ollama, list]

volumes:
  home:
  ollama:
  postgres:
