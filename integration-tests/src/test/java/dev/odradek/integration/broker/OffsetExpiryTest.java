package dev.odradek.integration.broker;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OffsetExpiryTest extends OwnBrokerTestBase {
  private WireTopic orders;
  private int checks;

  @BeforeEach
  void start() {
    config.putAll(
        Map.of(
            "connections.max.idle.ms",
            "-1",
            "offsets.retention.minutes",
            "60",
            "offsets.topic.num.partitions",
            "1",
            "group.max.session.timeout.ms",
            "86400000"));
    orders = newTopic(1);
  }

  /**
   * Advances the clock, and returns once a complete expiry check has run at the new time. A check
   * is seen to have run when it has removed a decoy group.
   */
  private void advanceAndCheck(Duration duration) {
    clock.advance(duration);
    for (int i = 0; i < 2; i++) {
      var decoy = new WireClassicMember(connect(), "decoy" + checks++).findCoordinator();
      decoy.commit(
          decoy.commitRequest(orders, new OffsetCommitRequestPartition()).retentionTimeMs(0), 2);
      clock.advance(Duration.ofMinutes(10));
      eventually().until(() -> decoy.describe(5).groupState().equals("Dead"));
    }
  }

  private long committed(WireTopic topic) {
    return newMember().committed(topic).committedOffset();
  }

  @Test
  void aConsumerThatNeverJoinsKeepsItsOffsetFromItsCommitAndAReloadChangesNothing() {
    WireClassicMember member = newMember();
    member.commit(
        member
            .commitRequest(orders, new OffsetCommitRequestPartition().committedOffset(4))
            .retentionTimeMs(-1),
        2);
    stop();

    advanceAndCheck(Duration.ofMinutes(30));
    assertThat(committed(orders)).isEqualTo(4);

    advanceAndCheck(Duration.ofMinutes(10));
    stop();
    assertThat(committed(orders)).isEqualTo(-1);
  }

  @Test
  void aCommitMayNameItsOwnRetention() {
    WireClassicMember member = newMember();
    member.commit(
        member
            .commitRequest(orders, new OffsetCommitRequestPartition().committedOffset(4))
            .retentionTimeMs(3 * 3_600_000),
        4);
    stop();

    advanceAndCheck(Duration.ofHours(2));
    assertThat(committed(orders)).isEqualTo(4);

    advanceAndCheck(Duration.ofHours(1));
    assertThat(committed(orders)).isEqualTo(-1);
  }

  @Test
  void aConsumedTopicsTimeStartsOnlyWhenTheGroupEmpties() {
    WireTopic abandoned = WireTopic.create(connect(), "abandoned", 1);
    WireClassicMember member = newMember().withInstanceId("only");
    ByteBuf subscription = Unpooled.buffer().writeShort(0).writeInt(1);
    new WireWriter(subscription).string(topic);
    JoinGroupRequest join =
        member.joinRequest().protocolType("consumer").sessionTimeoutMs(86_400_000);
    join.protocols().get(0).metadata(ByteBufUtil.getBytes(subscription.writeInt(-1)));
    member.wire.send(join);
    member.receiveJoinResponse();
    member
        .wire
        .send(member.syncRequest(member).protocolType("consumer"))
        .receive(SyncGroupResponse.class);
    member.commit(orders, 4);
    member.commit(abandoned, 5);

    advanceAndCheck(Duration.ofHours(5));
    assertThat(List.of(committed(orders), committed(abandoned))).containsExactly(4L, -1L);

    member.leave();
    advanceAndCheck(Duration.ofMinutes(30));
    assertThat(committed(orders)).isEqualTo(4);

    advanceAndCheck(Duration.ofMinutes(10));
    assertThat(member.describe(6).errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);
  }
}
