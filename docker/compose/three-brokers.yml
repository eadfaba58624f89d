# Three brokers, of which any one may be lost. Programs on this machine use localhost:9092 to 9094,
# and other services kafka-1:19092, kafka-2:19092 and kafka-3:19092.
#   docker compose --file docker/compose/three-brokers.yml up --wait
x-settings: &settings
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka-1:19093,2@kafka-2:19093,3@kafka-3:19093
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:19093
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
  KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
  KAFKA_DEFAULT_REPLICATION_FACTOR: 3
  KAFKA_MIN_INSYNC_REPLICAS: 2
  KAFKA_CREATE_TOPICS: greetings:3:3

services:
  kafka-1:
    image: odradek
    ports:
      - 127.0.0.1:9092:9092
    environment:
      <<: *settings
      KAFKA_NODE_ID: 1
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka-1:19092,OUTSIDE://localhost:9092
    volumes:
      - data-1:/var/lib/kafka/data

  kafka-2:
    image: odradek
    ports:
      - 127.0.0.1:9093:9092
    environment:
      <<: *settings
      KAFKA_NODE_ID: 2
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka-2:19092,OUTSIDE://localhost:9093
    volumes:
      - data-2:/var/lib/kafka/data

  kafka-3:
    image: odradek
    ports:
      - 127.0.0.1:9094:9092
    environment:
      <<: *settings
      KAFKA_NODE_ID: 3
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka-3:19092,OUTSIDE://localhost:9094
    volumes:
      - data-3:/var/lib/kafka/data

volumes:
  data-1:
  data-2:
  data-3:
