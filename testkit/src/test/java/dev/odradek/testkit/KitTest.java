package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.testkit.engine.LabBuilder;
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
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** A test with one cluster and stock clients, all of which are closed after it. */
abstract class KitTest {
  static final Duration A_MOMENT = Duration.ofMillis(100);

  private final Deque<Runnable> endings = new ArrayDeque<>();
  EmbeddedCluster kafka;

  /**
   * It has the topic "orders", of one partition. It shares the test's Netty, where leaks are looked
   * for.
   */
  static EmbeddedCluster.Builder cluster(int brokers) {
    return new LabBuilder().brokers(brokers).topic("orders", 1);
  }

  void start(EmbeddedCluster.Builder builder) {
    kafka = builder.start();
    endings.push(kafka::close);
  }

  @AfterEach
  void closeAll() {
    while (!endings.isEmpty()) {
      endings.pop().run();
    }
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(30));
  }

  /** Each is {@code name=value}. */
  private Map<String, Object> settings(String... own) {
    Map<String, Object> settings = kafka.clientSettings();
    settings.putAll(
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
    Stream.of(own).map(each -> each.split("=", 2)).forEach(each -> settings.put(each[0], each[1]));
    return settings;
  }

  KafkaProducer<String, String> producer(String... own) {
    var producer =
        new KafkaProducer<>(settings(own), new StringSerializer(), new StringSerializer());
    endings.push(() -> producer.close(Duration.ZERO));
    return producer;
  }

  /** It retries nothing, and so shows each error. */
  KafkaProducer<String, String> bluntProducer(String... own) {
    return producer(
        Stream.concat(Stream.of("retries=0", "enable.idempotence=false"), Stream.of(own))
            .toArray(String[]::new));
  }

  KafkaConsumer<String, String> consumer(String... own) {
    var consumer =
        new KafkaConsumer<>(settings(own), new StringDeserializer(), new StringDeserializer());
    endings.push(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    return consumer;
  }

  KafkaConsumer<String, String> member(String group, String... own) {
    var consumer =
        consumer(
            Stream.concat(
                    Stream.of("group.id=" + group, "enable.auto.commit=false"), Stream.of(own))
                .toArray(String[]::new));
    consumer.subscribe(List.of("orders"));
    return consumer;
  }

  Admin admin(String... own) {
    Admin admin = Admin.create(settings(own));
    endings.push(() -> admin.close(Duration.ZERO));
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

  List<String> stored() {
    return kafka.records("orders").stream().map(TopicRecord::valueText).toList();
  }

  List<EmbeddedBroker> followers() {
    return kafka.brokers().stream()
        .filter(each -> !each.equals(kafka.leaderOf("orders", 0)))
        .toList();
  }

  TopicPartitionInfo described(String topic) throws Exception {
    return admin()
        .describeTopics(List.of(topic))
        .allTopicNames()
        .get()
        .get(topic)
        .partitions()
        .get(0);
  }
}
