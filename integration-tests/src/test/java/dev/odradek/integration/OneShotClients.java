package dev.odradek.integration;

import dev.odradek.compat.BrokerTestBase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Runs single operations with stock Java clients, which are created and closed for each. */
public final class OneShotClients {
  private OneShotClients() {}

  public static void send(String address, String topic, String value) {
    send(Map.of("bootstrap.servers", address), topic, value);
  }

  public static void send(Map<String, Object> config, String topic, String value) {
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>(topic, 0, null, value)).get();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }

  /** Reads from the beginning, in a new group, until it has at least {@code count} values. */
  public static List<String> read(String address, String topic, int count) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            address,
            "group.id",
            "group-" + UUID.randomUUID(),
            "auto.offset.reset",
            "earliest");
    List<String> values = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      BrokerTestBase.eventually()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return values.size() >= count;
              });
    }
    return values;
  }

  /**
   * Creates the topic if it is missing, and waits until every partition of the cluster has an ISR
   * of this size.
   */
  public static void awaitInSync(String address, String topic, int replicas) {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
      BrokerTestBase.eventually()
          .ignoreExceptions()
          .until(
              () -> {
                Set<String> names =
                    admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get();
                if (!names.contains(topic)) {
                  admin.createTopics(List.of(new NewTopic(topic, 1, (short) replicas))).all().get();
                  return false;
                }
                return admin.describeTopics(names).allTopicNames().get().values().stream()
                    .flatMap(each -> each.partitions().stream())
                    .allMatch(partition -> partition.isr().size() == replicas);
              });
    }
  }
}
