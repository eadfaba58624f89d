package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireTopic;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.broker.Broker;
import java.util.List;
import org.junit.jupiter.api.Test;

class FullDiskTest extends ZooKeeperTestBase {
  @Test
  void aLeaderWhoseDiskIsFullMakesWayForAReplicaThatCanWrite() {
    var disk = new FaultyDisk();
    try (var clock = new SystemClock()) {
      brokers.put(1, Broker.start(configOf(1), disk, clock));
      start(2);
      WireTopic orders = newTopicOn(List.of(1, 2)).append("a");

      disk.setFull(true);
      assertThat(orders.produce(TestBatch.of("b")).errorCode()).isEqualTo(KAFKA_STORAGE_ERROR);

      WireTopic newLeader = atLeader(2, orders);
      assertThat(
              newLeader
                  .produce(newLeader.produceRequest(TestBatch.of("b")).acks((short) 1), 9)
                  .errorCode())
          .isEqualTo(NONE);
      disk.setFull(false);
      awaitIsr(1, 2);
      stop(1);
      assertThat(newLeader.values()).containsExactly("a", "b");
    }
  }
}
