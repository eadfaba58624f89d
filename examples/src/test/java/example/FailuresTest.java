package example;

import static example.Clients.poll;
import static example.Clients.send;
import static example.Clients.subscribe;
import static example.Clients.values;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.odradek.testkit.EmbeddedBroker;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.RequestRule;
import dev.odradek.testkit.WithCluster;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@WithCluster(brokers = 3, topics = "orders")
class FailuresTest {
  @Test
  void anIdempotentProducerSurvivesALostReply(EmbeddedCluster kafka) throws Exception {
    RequestRule rule = kafka.requests("Produce").forTopic("orders").times(1).loseReply();

    send(kafka, "all", "tea");

    assertEquals(1, rule.hits());
    assertEquals(List.of("tea"), values(kafka.records("orders"))); // Sent twice, stored once.
  }

  @Test
  void aConsumerSurvivesItsLeadersDeath(EmbeddedCluster kafka) throws Exception {
    try (var consumer = subscribe(kafka, "billing")) {
      send(kafka, "all", "tea");
      assertEquals(List.of("tea"), poll(consumer));
      consumer.commitSync();

      kafka.leaderOf("orders", 0).kill();

      send(kafka, "all", "milk");
      assertEquals(List.of("milk"), poll(consumer));
    }
    kafka.awaitCaughtUp("billing", "orders");
  }

  @Test
  void aRecordWithOneAcknowledgementCanBeLost(EmbeddedCluster kafka) throws Exception {
    kafka.moveLeader("orders", 0, 1);
    List<EmbeddedBroker> followers = List.of(kafka.broker(2), kafka.broker(3));

    followers.forEach(EmbeddedBroker::stall);
    send(kafka, "1", "lost"); // Acknowledged, but only broker 1 has it.
    kafka.broker(1).kill();
    followers.forEach(EmbeddedBroker::resume);
    send(kafka, "all", "kept");
    kafka.broker(1).restart(); // It cuts its log back to the new leader's.
    kafka.moveLeader("orders", 0, 1);

    assertEquals(List.of("kept"), values(kafka.records("orders")));
  }

  @Test
  void aWeekOfRetentionPassesInAMoment(EmbeddedCluster kafka) throws Exception {
    send(kafka, "all", "tea");

    kafka.advanceClock(Duration.ofDays(6));
    assertEquals(1, kafka.records("orders").size());

    kafka.advanceClock(Duration.ofDays(2));
    assertEquals(0, kafka.records("orders").size());
  }
}
