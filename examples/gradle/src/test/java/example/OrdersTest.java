package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.WithCluster;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

@WithCluster(topics = "orders")
class OrdersTest {
  @Test
  void anOrderIsPublished(EmbeddedCluster kafka) {
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(kafka.clientSettings(), text, text)) {
      producer.send(new ProducerRecord<>("orders", "tea"));
    }

    assertEquals("tea", kafka.awaitRecords("orders", 1).get(0).valueText());
  }
}
