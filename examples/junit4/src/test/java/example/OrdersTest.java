package example;

import static org.junit.Assert.assertEquals;

import dev.odradek.testkit.EmbeddedCluster;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.ExternalResource;

public class OrdersTest {
  private EmbeddedCluster kafka;

  @Rule
  public final ExternalResource cluster =
      new ExternalResource() {
        @Override
        protected void before() {
          kafka = EmbeddedCluster.builder().topic("orders", 1).start();
        }

        @Override
        protected void after() {
          kafka.close();
        }
      };

  @Test
  public void anOrderIsPublished() {
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(kafka.clientSettings(), text, text)) {
      producer.send(new ProducerRecord<>("orders", "tea"));
    }

    assertEquals("tea", kafka.awaitRecords("orders", 1).get(0).valueText());
  }
}
