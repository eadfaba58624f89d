package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import java.util.List;
import org.junit.jupiter.api.Test;

class FirstBatchFailoverTest extends ZooKeeperTestBase {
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
}
