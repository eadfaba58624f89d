package dev.odradek.compat.everyclient;

import dev.odradek.compat.SecuredMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Drives one version of kafka-clients, in whose class loader it is loaded. It uses only what every
 * version since 0.9 has.
 */
public final class IsolatedJavaClient implements ClientDriver {
  private static Properties config(String address, String... pairs) {
    var config = new Properties();
    config.putAll(SecuredMode.clientConfig(Map.of("bootstrap.servers", address)));
    for (int i = 0; i < pairs.length; i += 2) {
      config.put(pairs[i], pairs[i + 1]);
    }
    return config;
  }

  private static KafkaProducer<String, String> producer(String address, String codec) {
    return new KafkaProducer<>(
        config(address, "compression.type", codec, "acks", "all"),
        new StringSerializer(),
        new StringSerializer());
  }

  @Override
  public void create(String address, String topic) throws Exception {
    if (getClass().getResource("/org/apache/kafka/clients/admin/AdminClient.class") == null) {
      try (KafkaProducer<String, String> producer = producer(address, "none")) {
        producer.partitionsFor(topic);
      }
    } else {
      try (AdminClient admin = AdminClient.create(config(address))) {
        admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
      }
    }
  }

  @Override
  public void produce(String address, String topic, String codec, List<String> records)
      throws Exception {
    try (KafkaProducer<String, String> producer = producer(address, codec)) {
      List<Future<RecordMetadata>> sends = new ArrayList<>();
      for (String record : records) {
        String[] parts = record.split("=", 2);
        sends.add(producer.send(new ProducerRecord<>(topic, parts[0], parts[1])));
      }
      for (Future<RecordMetadata> send : sends) {
        send.get();
      }
    }
  }

  @Override
  public void produceAround(String address, String topic, Runnable pause) throws Exception {
    try (var producer =
        new KafkaProducer<>(
            config(address, "enable.idempotence", "true", "acks", "all", "retries", "100"),
            new StringSerializer(),
            new StringSerializer())) {
      producer.send(new ProducerRecord<>(topic, "a", "1")).get();
      pause.run();
      producer.send(new ProducerRecord<>(topic, "b", "1")).get();
    }
  }

  @Override
  public List<String> consume(String address, String topic, String group, int count)
      throws Exception {
    Properties config =
        config(
            address,
            "group.id",
            group,
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed",
            "enable.auto.commit",
            "false");
    List<String> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      call(consumer, "subscribe", List.of(topic), List.class, Collection.class);
      for (int polls = 0; records.size() < count && polls < 600; polls++) {
        Object polled =
            has("poll", Duration.class)
                ? call(consumer, "poll", Duration.ofMillis(100), Duration.class)
                : call(consumer, "poll", 100L, long.class);
        for (ConsumerRecord<?, ?> record : (ConsumerRecords<?, ?>) polled) {
          records.add(record.key() + (record.value() == null ? "" : "=" + record.value()));
        }
      }
      consumer.commitSync();
    }
    return records;
  }

  @Override
  public void relay(String address, String source, String group, int count, String target) {
    Relay.run(
        config(
            address,
            "group.id",
            group,
            "auto.offset.reset",
            "earliest",
            "enable.auto.commit",
            "false"),
        config(address, "transactional.id", group),
        source,
        count,
        target);
  }

  /**
   * This is a class of its own because it cannot be loaded with versions that have no transactions.
   */
  private static final class Relay {
    static void run(
        Properties reading, Properties writing, String source, int count, String target) {
      try (var consumer =
              new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer());
          var producer =
              new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer())) {
        producer.initTransactions();
        consumer.subscribe(List.of(source));
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        for (int polls = 0; records.size() < count && polls < 600; polls++) {
          consumer.poll(Duration.ofMillis(100)).forEach(records::add);
        }
        for (boolean commits : List.of(false, true)) {
          producer.beginTransaction();
          records.forEach(
              record -> producer.send(new ProducerRecord<>(target, record.key(), record.value())));
          producer.sendOffsetsToTransaction(
              Map.of(
                  new org.apache.kafka.common.TopicPartition(source, 0),
                  new OffsetAndMetadata(count)),
              consumer.groupMetadata());
          producer.flush();
          if (commits) {
            producer.commitTransaction();
          } else {
            producer.abortTransaction();
          }
        }
      }
    }
  }

  private static boolean has(String method, Class<?> parameter) {
    return Stream.of(KafkaConsumer.class.getMethods())
        .anyMatch(
            each ->
                each.getName().equals(method)
                    && List.of(each.getParameterTypes()).equals(List.of(parameter)));
  }

  /** Calls a method whose parameter has changed its type over the years. */
  private static Object call(Object consumer, String method, Object argument, Class<?>... types)
      throws ReflectiveOperationException {
    Class<?> type = Stream.of(types).filter(each -> has(method, each)).findFirst().orElseThrow();
    return KafkaConsumer.class.getMethod(method, type).invoke(consumer, argument);
  }
}
