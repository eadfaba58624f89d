package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.TopicRecord;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Tests the ISR of a partition with three replicas and the default config. Broker 1 is the leader.
 */
class InSyncReplicasTest extends BrokerTestBase {
  private EmbeddedCluster kafka;
  private WireTopic orders;

  @BeforeEach
  void start() {
    kafka = closeLater(EmbeddedCluster.builder().brokers(3).start());
    orders = WireTopic.create(connect(), WireTopic.createRequest(topic, List.of(List.of(1, 2, 3))));
  }

  @Override
  protected String address() {
    return kafka.broker(1).address();
  }

  @Test
  void aPowerCutAtTheLastReplicaInSyncLosesNothingThatWasAcknowledged() {
    orders.append("by three");
    kafka.broker(2).stop();
    kafka.broker(3).stop();
    orders.append("by one");

    kafka.broker(1).killAndLoseUnsynced();
    kafka.brokers().forEach(broker -> broker.restart());
    kafka.awaitInSync(topic);

    assertThat(kafka.records(topic))
        .extracting(TopicRecord::valueText)
        .containsExactly("by three", "by one");
  }

  @Test
  void aProducerThatPipelinesLargeRequestsIsHeldToThePaceOfTheFollowers() {
    kafka.broker(3).stall();
    var request = orders.produceRequest(TestBatch.of("x".repeat(600_000)));
    WireClient producer =
        orders
            .wire()
            .send(request)
            .send(request)
            .send(orders.produceRequest(TestBatch.of("third")));
    WireTopic other = orders.over(connect());
    eventually().until(() -> other.endOffsetForEpoch(0, 0).endOffset() >= 2);

    var overtaking = other.produce(other.produceRequest(TestBatch.of("other")).acks((short) 1), 9);
    kafka.broker(3).resume();

    assertThat(overtaking.baseOffset()).isEqualTo(2);
    for (long offset : List.of(0L, 1L, 3L)) {
      var answer = orders.over(producer).produced().get(0);
      assertThat(List.of(answer.errorCode(), answer.baseOffset())).containsExactly(NONE, offset);
    }
  }
}
