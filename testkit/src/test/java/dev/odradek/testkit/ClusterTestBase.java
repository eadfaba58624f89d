package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.testkit.engine.EmbeddedClusterBuilder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/**
 * The base of tests with one cluster and stock clients, all of which are closed after each test.
 */
abstract class ClusterTestBase {
  static final Duration SHORT_TIMEOUT = Duration.ofMillis(100);

  private final Deque<Runnable> cleanups = new ArrayDeque<>();
  EmbeddedCluster kafka;

  /**
   * Returns a builder with the topic "orders", of one partition. It bypasses the isolating class
   * loader, so that the brokers use the test's Netty and its leak detection.
   */
  static EmbeddedCluster.Builder cluster(int brokers) {
    return new EmbeddedClusterBuilder().brokers(brokers).topic("orders", 1);
  }

  void start(EmbeddedCluster.Builder builder) {
    kafka = builder.start();
    cleanups.push(kafka::close);
  }

  @AfterEach
  void closeAll() {
    while (!cleanups.isEmpty()) {
      cleanups.pop().run();
    }
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(30));
  }

  /** Returns a client's configs, with overrides of the form {@code name=value}. */
  private Map<String, Object> clientConfig(String... overrides) {
    Map<String, Object> config = kafka.clientSettings();
    config.putAll(
        Map.of(
            "retry.backoff.ms",
            "10",
            "reconnect.backoff.ms",
            "10",
            "linger.ms",
            "0",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            "50"));
    Stream.of(overrides)
        .map(each -> each.split("=", 2))
        .forEach(each -> config.put(each[0], each[1]));
    return config;
  }

  KafkaProducer<String, String> producer(String... overrides) {
    var producer =
        new KafkaProducer<>(
            clientConfig(overrides), new StringSerializer(), new StringSerializer());
    cleanups.push(() -> producer.close(Duration.ZERO));
    return producer;
  }

  /** Returns a producer that never retries, and so reports every error. */
  KafkaProducer<String, String> nonRetryingProducer(String... overrides) {
    return producer(
        Stream.concat(Stream.of("retries=0", "enable.idempotence=false"), Stream.of(overrides))
            .toArray(String[]::new));
  }

  KafkaConsumer<String, String> consumer(String... overrides) {
    var consumer =
        new KafkaConsumer<>(
            clientConfig(overrides), new StringDeserializer(), new StringDeserializer());
    cleanups.push(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    return consumer;
  }

  KafkaConsumer<String, String> member(String group, String... overrides) {
    var consumer =
        consumer(
            Stream.concat(
                    Stream.of("group.id=" + group, "enable.auto.commit=false"),
                    Stream.of(overrides))
                .toArray(String[]::new));
    consumer.subscribe(List.of("orders"));
    return consumer;
  }

  KafkaShareConsumer<String, String> shareConsumer(String group, String... overrides) {
    Map<String, Object> config = clientConfig(overrides);
    config.remove("auto.offset.reset");
    config.put("group.id", group);
    var consumer =
        new KafkaShareConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    cleanups.push(() -> consumer.close(Duration.ZERO));
    consumer.subscribe(List.of("orders"));
    return consumer;
  }

  Admin admin(String... overrides) {
    Admin admin = Admin.create(clientConfig(overrides));
    cleanups.push(() -> admin.close(Duration.ZERO));
    return admin;
  }

  static Future<RecordMetadata> send(KafkaProducer<String, String> producer, String value) {
    return producer.send(new ProducerRecord<>("orders", 0, null, value));
  }

  static void write(KafkaProducer<String, String> producer, String... values) {
    Stream.of(values)
        .forEach(value -> assertThat(send(producer, value)).succeedsWithin(Duration.ofSeconds(30)));
  }

  static List<String> read(KafkaConsumer<String, String> consumer, int count) {
    List<String> values = new ArrayList<>();
    eventually()
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(10)).forEach(record -> values.add(record.value()));
              return values.size() >= count;
            });
    return values;
  }

  List<String> storedValues() {
    return kafka.records("orders").stream().map(TopicRecord::valueText).toList();
  }

  List<EmbeddedBroker> followers() {
    return kafka.brokers().stream()
        .filter(each -> !each.equals(kafka.leaderOf("orders", 0)))
        .toList();
  }

  TopicPartitionInfo describeFirstPartition(String topic) throws Exception {
    return admin()
        .describeTopics(List.of(topic))
        .allTopicNames()
        .get()
        .get(topic)
        .partitions()
        .get(0);
  }
}
