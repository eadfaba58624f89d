package dev.odradek.compat.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.Batch;
import dev.odradek.compat.TopicWire;
import java.util.List;
import org.junit.jupiter.api.Test;

class FirstBatchFailoverTest extends ZooKeeperTest {
  @Test
  void aNewLeaderWaitsForTheBatchThatWentToTheOldOne() {
    startBrokers(2);
    TopicWire orders = newTopicOn(List.of(1, 2)).append("other");
    stop(1);
    TopicWire heir = atLeader(2, orders);

    assertThat(heir.produce(Batch.of("second").from(7, 0, 1)).errorCode())
        .isEqualTo(NOT_ENOUGH_REPLICAS);
    assertThat(heir.produce(Batch.of("first").from(7, 0, 0)).errorCode()).isEqualTo(NONE);
    assertThat(heir.produce(Batch.of("second").from(7, 0, 1)).errorCode()).isEqualTo(NONE);

    assertThat(heir.values()).containsExactly("other", "first", "second");
  }
}
