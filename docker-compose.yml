# One broker, two processors, a shipper, a gateway and the server. docs/operations.md has the steps.
name: turnlog

x-turnlog: &turnlog
  build: .
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    kafka:
      condition: service_healthy

x-environment: &environment
  TURNLOG_BOOTSTRAP_SERVERS: kafka:19092
  TURNLOG_DATA_DIR: /data
  TURNLOG_KAFKA_SECURITY_PROTOCOL: SASL_PLAINTEXT
  TURNLOG_KAFKA_SASL_MECHANISM: PLAIN
  TURNLOG_KAFKA_SASL_JAAS_CONFIG: >-
    org.apache.kafka.common.security.plain.PlainLoginModule required username="turnlog" password="${KAFKA_PASSWORD:?}";

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:SASL_PLAINTEXT,INSIDE:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
      # Every user of the machine can reach the first two listeners.
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG: &login >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="turnlog" password="${KAFKA_PASSWORD:?}"
        user_turnlog="${KAFKA_PASSWORD:?}";
      KAFKA_LISTENER_NAME_INSIDE_PLAIN_SASL_JAAS_CONFIG: *login
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_RETENTION_MINUTES: 2147483647
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/localhost/19092"]
      interval: 15s
      timeout: 15s
      retries: 10

  processor-1:
    <<: *turnlog
    command: [process, --standby-replicas, "1"]
    environment: *environment
    volumes:
      - processor-1:/data

  processor-2:
    <<: *turnlog
    command: [process, --standby-replicas, "1"]
    environment: *environment
    volumes:
      - processor-2:/data

  shipper:
    <<: *turnlog
    # The owner of the files, who alone may read a Codex home.
    user: ${SHIPPER_USER:-10001}
    command: [ship, --codex-home, /codex-home, --snapshots, /snapshots]
    environment:
      <<: *environment
      TURNLOG_DATA_DIR: /tmp/turnlog
      TURNLOG_HOST_NAME: ${SHIPPER_HOST:-compose}
    volumes:
      # A folder that is not named is empty, since whatever is shipped once stays in the history.
      - ${CODEX_HOME:-empty}:/codex-home:ro
      - ${SNAPSHOTS:-empty}:/snapshots:ro

  gateway:
    <<: *turnlog
    command: [gateway, --bind, 0.0.0.0, --port, "8081", --token-file, /run/secrets/senders]
    environment: *environment
    secrets: [senders]
    ports:
      # For the proxy that ends TLS.
      - 127.0.0.1:8081:8081
    volumes:
      - gateway:/data

  server:
    <<: *turnlog
    command: [serve, --bind, 0.0.0.0, --port, "8080", --token-file, /run/secrets/token]
    environment: *environment
    secrets: [token]
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - server:/data

secrets:
  token:
    environment: VIEWER_TOKEN
  senders:
    # The tokens to ship with. The default has none.
    file: ${SENDERS_FILE:-packaging/no-senders.json}

volumes:
  empty:
  gateway:
  kafka:
  processor-1:
  processor-2:
  server:
