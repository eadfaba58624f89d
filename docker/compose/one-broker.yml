# One broker. Programs on this machine use localhost:9092, and other services kafka:19092.
#   docker compose --file docker/compose/one-broker.yml up --wait
services:
  kafka:
    image: odradek
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_ADVERTISED_LISTENERS: OUTSIDE://localhost:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: OUTSIDE:PLAINTEXT,INSIDE:PLAINTEXT
      KAFKA_CREATE_TOPICS: greetings:3:1
    volumes:
      - data:/var/lib/kafka/data

volumes:
  data:
