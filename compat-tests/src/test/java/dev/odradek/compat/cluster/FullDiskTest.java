package dev.odradek.compat.cluster;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.Batch;
import dev.odradek.compat.TopicWire;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.Broker;
import java.util.List;
import org.junit.jupiter.api.Test;

class FullDiskTest extends ZooKeeperTest {
  @Test
  void aLeaderWhoseDiskIsFullMakesWayForAReplicaThatCanWrite() {
    var disk = new FaultyDisk();
    try (var clock = new SystemClock()) {
      brokers.put(1, Broker.start(settingsOf(1), disk, clock));
      start(2);
      TopicWire orders = newTopicOn(List.of(1, 2)).append("a");

      disk.setFull(true);
      assertThat(orders.produce(Batch.of("b")).errorCode()).isEqualTo(KAFKA_STORAGE_ERROR);

      TopicWire heir = atLeader(2, orders);
      assertThat(heir.produce(heir.produceRequest(Batch.of("b")).acks((short) 1), 9).errorCode())
          .isEqualTo(NONE);
      disk.setFull(false);
      awaitIsr(1, 2);
      stop(1);
      assertThat(heir.values()).containsExactly("a", "b");
    }
  }
}
