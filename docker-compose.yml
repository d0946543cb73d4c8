# Temporal on PostgreSQL, its UI, an S3-compatible store and a pool of workers. See docs/cluster.md.
name: tenuto

x-bucket-access:
  - &access-key ${TENUTO_S3_ACCESS_KEY_ID:-tenuto}
  - &secret-key ${TENUTO_S3_SECRET_ACCESS_KEY:-tenuto-on-loopback}

x-storage: &storage
  TENUTO_S3_URL: http://s3:8333/tenuto
  TENUTO_S3_ACCESS_KEY_ID: *access-key
  TENUTO_S3_SECRET_ACCESS_KEY: *secret-key
  TENUTO_ENCRYPTION_KEY: ${TENUTO_ENCRYPTION_KEY:-}

x-database-password: &database-password ${POSTGRES_PASSWORD:-temporal}

x-patience: &patience
  interval: 5s
  timeout: 5s
  retries: 30

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  schema:
    image: temporalio/admin-tools:1.30.1
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *database-password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        prepare() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *database-password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/tenuto.yaml
    configs:
      - { source: tuning, target: /etc/temporal/config/dynamicconfig/tenuto.yaml }
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      <<: *patience
      test: [CMD, nc, -z, 127.0.0.1, '7233']

  namespace:
    image: temporalio/admin-tools:1.30.1
    restart: on-failure
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        until temporal operator cluster health; do sleep 1; done
        temporal operator namespace describe -n default || temporal operator namespace create -n default --retention 2160h

  ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # The browser calls it, so this is its address on the host.
      TEMPORAL_CODEC_ENDPOINT: http://127.0.0.1:8234
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8080/']

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [mini, -dir=/data, -admin.ui=false, -webdav=false]
    environment:
      AWS_ACCESS_KEY_ID: *access-key
      AWS_SECRET_ACCESS_KEY: *secret-key
    volumes:
      - s3:/data
    ports:
      - 127.0.0.1:8333:8333
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8333/healthz']

  codec:
    build: .
    command: [codec]
    init: true
    restart: unless-stopped
    depends_on:
      s3: { condition: service_healthy }
    environment:
      <<: *storage
      TENUTO_CODEC_ADDRESS: 0.0.0.0:8234
      TENUTO_CODEC_ORIGIN: http://127.0.0.1:8233
    ports:
      - 127.0.0.1:8234:8234
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, -X, OPTIONS, 'http://127.0.0.1:8234/decode']

  worker:
    build: .
    init: true
    restart: unless-stopped
    # A little longer than TENUTO_DRAIN_TIME.
    stop_grace_period: 130s
    deploy:
      replicas: 2
    depends_on:
      namespace: { condition: service_completed_successfully }
      s3: { condition: service_healthy }
    environment:
      <<: *storage
      TEMPORAL_ADDRESS: temporal:7233
      TENUTO_POOL: ${TENUTO_POOL:-main}
      TENUTO_METRICS_ADDRESS: 0.0.0.0:9464
      TENUTO_SANDBOX: ${TENUTO_SANDBOX:-auto}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    volumes:
      - ${TENUTO_FLOWS:-./examples}:/project/workflows:ro
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fsS, -o, /dev/null, 'http://127.0.0.1:9464/metrics']

configs:
  tuning:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 2000 }]
      history.timerProcessorMaxPollRPS: [{ value: 2000 }]
      history.visibilityProcessorMaxPollRPS: [{ value: 200 }]
      system.enableActivityEagerExecution: [{ value: true }]

volumes:
  postgres:
  s3:
