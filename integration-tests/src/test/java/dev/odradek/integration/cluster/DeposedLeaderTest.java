package dev.odradek.integration.cluster;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import dev.odradek.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderTopic;
import dev.odradek.protocol.message.OffsetForLeaderEpochResponse;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A leader that is cut off from ZooKeeper goes on serving, and does not know of its successor. */
@Tag("slow")
class DeposedLeaderTest extends ZooKeeperTestBase {
  @Test
  void aConsumerThatHasReadFromTheSuccessorIsNotToldToResetItsOffset() throws IOException {
    start(2);
    start(3);
    config.put("zookeeper.session.timeout.ms", "3000");
    start(1);
    WireTopic orders = newTopicOn(List.of(1, 2, 3)).append("a");
    proxies.get(1).dropTraffic();
    eventually().until(() -> described(3, topic).partitions().get(0).leaderId() == 2);
    WireTopic successor = atLeader(2, orders).append("b").append("c");
    WireTopic deposed = orders.over(connect(1));

    assertThat(List.of(errorAtOffset(deposed, 3), errorForEpoch(deposed, 1)))
        .containsOnly(NOT_LEADER_OR_FOLLOWER);
    assertThat(List.of(errorAtOffset(deposed, 0), errorForEpoch(deposed, 0))).containsOnly(NONE);
    assertThat(errorAtOffset(successor, 4)).isEqualTo(OFFSET_OUT_OF_RANGE);
    assertThat(errorForEpoch(successor, 9)).isEqualTo(NONE);
    proxies.get(1).restoreTraffic();
  }

  @Test
  void aLeaderWhoseFollowersAreDownStillSaysThatAnOffsetIsOutOfRange() {
    config.put("min.insync.replicas", "2");
    startBrokers(2);
    WireTopic orders = newTopicOn(List.of(1, 2)).append("a");
    stop(2);
    awaitIsr(1);

    assertThat(errorAtOffset(orders, 9)).isEqualTo(OFFSET_OUT_OF_RANGE);
    assertThat(errorForEpoch(orders, 9)).isEqualTo(NONE);
  }

  private static ErrorCode errorAtOffset(WireTopic topic, long offset) {
    return topic.fetch(WireTopic.position(0, offset)).get(0).errorCode();
  }

  private ErrorCode errorForEpoch(WireTopic orders, int epoch) {
    var requested = new OffsetForLeaderPartition().leaderEpoch(epoch).currentLeaderEpoch(-1);
    return orders
        .wire()
        .send(
            new OffsetForLeaderEpochRequest()
                .replicaId(-1)
                .topics(
                    List.of(
                        new OffsetForLeaderTopic().topic(topic).partitions(List.of(requested)))))
        .receive(OffsetForLeaderEpochResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0)
        .errorCode();
  }
}
