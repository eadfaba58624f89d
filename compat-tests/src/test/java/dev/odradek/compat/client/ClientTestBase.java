package dev.odradek.compat.client;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The base of tests through kafka-clients. They run on both 4.x and 3.x, so they use only the API
 * that both have.
 */
abstract class ClientTestBase extends SharedBrokerTestBase {
  final TopicPartition first = new TopicPartition(topic, 0);

  private Map<String, Object> config(String... pairs) {
    Map<String, Object> config = SecuredMode.clientConfig(Map.of("bootstrap.servers", address()));
    Stream.of(pairs).map(pair -> pair.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
    return config;
  }

  static String failureOf(KafkaFuture<?> future) {
    return catchThrowable(future::get).getCause().getClass().getSimpleName();
  }

  Admin admin() {
    return closeLater(Admin.create(config()));
  }

  KafkaProducer<String, String> producer(String... pairs) {
    return closeLater(
        new KafkaProducer<>(config(pairs), new StringSerializer(), new StringSerializer()));
  }

  /** Returns a consumer in the test's group that starts at the earliest offset. */
  KafkaConsumer<String, String> consumer(String... pairs) {
    Map<String, Object> config = config(pairs);
    Map.of(
            "group.id",
            group,
            "auto.offset.reset",
            "earliest",
            "heartbeat.interval.ms",
            "100",
            "fetch.max.wait.ms",
            "100")
        .forEach(config::putIfAbsent);
    return closeLater(
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer()));
  }

  static List<ConsumerRecord<String, String>> poll(Consumer<String, String> consumer, int count) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    eventually()
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(50)).forEach(records::add);
              return records.size() >= count;
            });
    return records;
  }

  static List<String> values(Consumer<String, String> consumer, int count) {
    return poll(consumer, count).stream().map(ConsumerRecord::value).toList();
  }
}
