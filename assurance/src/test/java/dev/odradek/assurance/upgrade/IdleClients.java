package dev.odradek.assurance.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Clients that store state before an upgrade, and touch it only afterwards. Busy clients keep
 * rewriting their state, which would hide it if the new release could not read what the old one
 * stored.
 */
final class IdleClients implements AutoCloseable {
  private static final String TOPIC = "idle";
  private static final TopicPartition PARTITION = new TopicPartition(TOPIC, 0);
  private static final Map<TopicPartition, OffsetAndMetadata> OFFSETS =
      Map.of(PARTITION, new OffsetAndMetadata(1, "a note"));
  private static final String RETENTION_MS = "123456789";

  private final String addresses;
  private final Admin admin;
  private final KafkaProducer<String, String> producer;

  IdleClients(String addresses) {
    this.addresses = addresses;
    admin = Admin.create(Map.of("bootstrap.servers", addresses));
    producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers", addresses,
                "transactional.id", "idle",
                "transaction.timeout.ms", "900000"),
            new StringSerializer(),
            new StringSerializer());
  }

  /** Stores a topic config, a group's offset, an aborted transaction and an open one. */
  @SuppressWarnings("removal") // The offsets are for a group with no member to ask.
  void begin() throws Exception {
    var topic = new NewTopic(TOPIC, 1, (short) 3).configs(Map.of("retention.ms", RETENTION_MS));
    admin.createTopics(List.of(topic)).all().get();
    producer.initTransactions();
    producer.beginTransaction();
    send("aborted");
    producer.abortTransaction();
    admin.alterConsumerGroupOffsets("idle", OFFSETS).all().get();
    producer.beginTransaction();
    send("before");
    producer.sendOffsetsToTransaction(OFFSETS, new ConsumerGroupMetadata("pending"));
  }

  private void send(String value) throws Exception {
    producer.send(new ProducerRecord<>(TOPIC, value)).get();
  }

  void resumeAndCheck() throws Exception {
    assertThat(offsetsOf("idle")).isEqualTo(OFFSETS);
    assertThat(offsetsOf("pending")).isEmpty();
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, TOPIC);
    assertThat(
            admin
                .describeConfigs(List.of(topic))
                .all()
                .get()
                .get(topic)
                .get("retention.ms")
                .value())
        .isEqualTo(RETENTION_MS);

    send("after");
    producer.commitTransaction();

    assertThat(readCommittedUntil("after")).containsExactly("before", "after");
    BrokerTestBase.eventually()
        .untilAsserted(() -> assertThat(offsetsOf("pending")).isEqualTo(OFFSETS));
  }

  private Map<TopicPartition, OffsetAndMetadata> offsetsOf(String group) throws Exception {
    return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
  }

  private List<String> readCommittedUntil(String last) {
    List<String> values = new ArrayList<>();
    try (var reader =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers", addresses,
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest"),
            new StringDeserializer(),
            new StringDeserializer())) {
      reader.assign(List.of(PARTITION));
      BrokerTestBase.eventually()
          .until(
              () -> {
                reader.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return values.contains(last);
              });
    }
    return values;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }
}
