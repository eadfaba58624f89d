package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.compression.Compression;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProducerFailoverTest extends ZooKeeperTestBase {
  @Test
  void aNewLeaderWaitsForTheBatchThatWentToTheOldOne() {
    startBrokers(2);
    WireTopic orders = newTopicOn(List.of(1, 2)).append("other");
    stop(1);
    WireTopic newLeader = atLeader(2, orders);

    assertThat(newLeader.produce(TestBatch.of("second").withProducer(7, 0, 1)).errorCode())
        .isEqualTo(NOT_ENOUGH_REPLICAS);
    assertThat(newLeader.produce(TestBatch.of("first").withProducer(7, 0, 0)).errorCode())
        .isEqualTo(NONE);
    assertThat(newLeader.produce(TestBatch.of("second").withProducer(7, 0, 1)).errorCode())
        .isEqualTo(NONE);

    assertThat(newLeader.values()).containsExactly("other", "first", "second");
  }

  /**
   * The Java producer keeps five requests in flight to each broker, and so up to ten across a
   * change of leader.
   */
  @Test
  void aBatchThatTheOldLeaderNeverAcknowledgedIsRecognizedBehindFiveLaterOnes() {
    startBrokers(2);
    WireTopic orders = newTopicOn(List.of(1, 2)).append("other");
    IntStream.range(0, 5)
        .forEach(i -> orders.produce(TestBatch.at(Compression.NONE, 1000).withProducer(7, 0, i)));
    stop(1);
    WireTopic newLeader = atLeader(2, orders);
    IntStream.range(5, 10)
        .forEach(i -> newLeader.produce(TestBatch.of("new").withProducer(7, 0, i)));

    for (int sequence = 0; sequence < 5; sequence++) {
      var retried =
          newLeader.produce(TestBatch.at(Compression.NONE, 1000).withProducer(7, 0, sequence));
      assertThat(retried.errorCode()).isEqualTo(NONE);
      assertThat(retried.baseOffset()).isEqualTo(1 + sequence);
    }
    assertThat(
            newLeader
                .produce(TestBatch.at(Compression.NONE, 1000, 1000).withProducer(7, 0, 1))
                .errorCode())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(newLeader.endOffset()).isEqualTo(11);
  }
}
