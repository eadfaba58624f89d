package example;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.TopicRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Stock clients, which stand for the application under test. */
final class Clients {
  private Clients() {}

  /** With {@code acks=all} it is idempotent. */
  static void send(EmbeddedCluster kafka, String acks, String order) throws Exception {
    Map<String, Object> settings = kafka.clientSettings();
    settings.put("acks", acks);
    settings.put("enable.idempotence", acks.equals("all"));
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>("orders", order)).get();
    }
  }

  static KafkaConsumer<String, String> subscribe(EmbeddedCluster kafka, String group) {
    Map<String, Object> settings = kafka.clientSettings();
    settings.put("group.id", group);
    settings.put("auto.offset.reset", "earliest");
    var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    consumer.subscribe(List.of("orders"));
    return consumer;
  }

  static List<String> poll(KafkaConsumer<String, String> consumer) {
    List<String> orders = new ArrayList<>();
    consumer.poll(Duration.ofSeconds(30)).forEach(record -> orders.add(record.value()));
    return orders;
  }

  static List<String> values(List<TopicRecord> records) {
    return records.stream().map(TopicRecord::valueText).toList();
  }
}
