# One machine with Apache Kafka and Qdrant. Only the worker's HTTP port is published, on loopback.
#   export IDIOLECT_HTTP_TOKEN=$(openssl rand -hex 16)
#   docker compose -f deploy/compose.yaml up --build
# The teacher is the local one, unless you also export OPENAI_BASE_URL, OPENAI_API_KEY and IDIOLECT_LLM_MODEL.
name: idiolect

x-settings: &settings
  IDIOLECT_KAFKA_BROKERS: kafka:9092
  IDIOLECT_QDRANT_URL: http://qdrant:6334
  IDIOLECT_CHECKPOINTS_URL: /data/checkpoints
  IDIOLECT_HTTP_ADDR: 0.0.0.0:7373
  IDIOLECT_HTTP_TOKEN: ${IDIOLECT_HTTP_TOKEN:?set it to 16 or more random characters}
  IDIOLECT_LLM_MODEL: ${IDIOLECT_LLM_MODEL:-}
  OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
  OPENAI_API_KEY: ${OPENAI_API_KEY:-}

x-service: &service
  restart: unless-stopped
  stop_grace_period: 6m # longer than shutdown.timeout, so that paid requests finish
  depends_on: [kafka, qdrant]
  volumes: [data:/data]

services:
  worker:
    <<: *service
    build: { context: .., dockerfile: deploy/worker.Dockerfile }
    command: [up, --stages, "embed,filter,accumulate,serve"]
    environment: *settings
    ports: ["127.0.0.1:7373:7373"]

  # It has Python, and so the stages that need the teacher or the NLI model. It works on the CPU.
  # For a GPU, add `gpus: all` and IDIOLECT_TRAIN_DEVICE: cuda.
  trainer:
    <<: *service
    build: { context: .., dockerfile: deploy/trainer.Dockerfile }
    command: [up, --stages, "curate,invert,gate,synthesize,finetune"]
    environment: *settings

  kafka:
    image: apache/kafka:4.3.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: [kafka:/var/lib/kafka/data]

  qdrant:
    image: qdrant/qdrant:v1.18.3
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]

volumes:
  data:
  kafka:
  qdrant:
