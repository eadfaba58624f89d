package example;

import static example.Clients.send;
import static example.Clients.values;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.odradek.testkit.EmbeddedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

class BuilderTest {
  @Test
  void aRestartedBrokerHasItsPortAndItsData() throws Exception {
    try (var kafka = EmbeddedCluster.builder().brokers(3).topic("orders", 3).start()) {
      send(kafka, "all", "tea");
      kafka.broker(1).kill();
      kafka.broker(1).restart(); // Same port, same data.

      assertEquals(List.of("tea"), values(kafka.records("orders")));
    }
  }
}
