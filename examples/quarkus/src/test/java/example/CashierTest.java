package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.odradek.testkit.EmbeddedCluster;
import io.quarkus.test.common.WithTestResource;
import io.quarkus.test.junit.QuarkusTest;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

@QuarkusTest
@WithTestResource(KafkaResource.class)
class CashierTest {
  EmbeddedCluster kafka;

  @Test
  void anOrderGetsAReceipt() {
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(kafka.clientSettings(), text, text)) {
      producer.send(new ProducerRecord<>("orders", "tea"));
    }

    assertEquals("paid for tea", kafka.awaitRecords("receipts", 1).get(0).valueText());
  }
}
