package example;

import dev.odradek.testkit.EmbeddedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * An application with two bugs, each of which can be switched off. Neither shows on a calm cluster.
 */
final class Shop {
  private static final int INVOICE_SIZE = 25;

  private Shop() {}

  /** Without idempotence, a write that is retried after a lost reply is stored twice. */
  static void placeOrders(EmbeddedCluster kafka, List<String> orders, boolean isIdempotent)
      throws Exception {
    Map<String, Object> settings = kafka.clientSettings();
    settings.put("acks", "all");
    settings.put("linger.ms", 5);
    settings.put("enable.idempotence", isIdempotent);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (String order : orders) {
        producer.send(new ProducerRecord<>("orders", order)).get();
      }
    }
  }

  /**
   * Collects orders into invoices, and returns those that it has billed. A consumer that commits
   * before it has billed loses what it has collected when its group rebalances.
   */
  static Set<String> bill(EmbeddedCluster kafka, int count, boolean commitsFirst)
      throws InterruptedException {
    Map<String, Object> settings = kafka.clientSettings();
    settings.put("group.id", "billing");
    settings.put("auto.offset.reset", "earliest");
    settings.put("enable.auto.commit", false);
    settings.put("heartbeat.interval.ms", 20);
    settings.put("max.poll.records", 1);
    Set<String> billed = new HashSet<>();
    List<String> collected = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of("orders"), droppingOnRevocation(collected));
      boolean isAtEnd = false;
      while (!isAtEnd) {
        for (var record : consumer.poll(Duration.ofMillis(50))) {
          collected.add(record.value());
          isAtEnd = record.offset() == count - 1;
          Thread.sleep(5); // This stands for the work.
        }
        if (commitsFirst) {
          commit(consumer);
        }
        if (collected.size() >= INVOICE_SIZE || isAtEnd) {
          billed.addAll(collected);
          collected.clear();
          commit(consumer);
        }
      }
    }
    return billed;
  }

  /** The partition's next owner reads again whatever has not been committed. */
  private static ConsumerRebalanceListener droppingOnRevocation(List<String> collected) {
    return new ConsumerRebalanceListener() {
      @Override
      public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        collected.clear();
      }

      @Override
      public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}
    };
  }

  private static void commit(KafkaConsumer<String, String> consumer) {
    try {
      consumer.commitSync();
    } catch (CommitFailedException | RebalanceInProgressException e) {
      // The next poll joins the group again, and goes on from the last commit.
    }
  }
}
