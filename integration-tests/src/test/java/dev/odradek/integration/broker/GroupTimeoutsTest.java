package dev.odradek.integration.broker;

import static dev.odradek.compat.WireClassicMember.REBALANCE_MS;
import static dev.odradek.compat.WireClassicMember.SESSION_MS;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClassicMember;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests the session, rebalance and sync timeouts of classic groups. */
class GroupTimeoutsTest extends OwnBrokerTestBase {
  private void advanceWhileHeartbeating(long durationMs, WireClassicMember... members) {
    for (long passedMs = 0; passedMs < durationMs; passedMs += 10_000) {
      Stream.of(members).forEach(WireClassicMember::heartbeat);
      clock.advance(Duration.ofSeconds(10));
    }
  }

  private List<String> members() {
    return newMember().describe(5).members().stream().map(DescribedGroupMember::memberId).toList();
  }

  @Test
  void aSilentMemberIsRemovedWhenItsSessionEnds() {
    WireClassicMember member = newMember().formStableGroup();

    clock.advance(Duration.ofMillis(SESSION_MS - 1));
    assertThat(members()).containsExactly(member.id);
    clock.advance(Duration.ofMillis(1));

    assertThat(member.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aMemberThatNeverRejoinsIsRemovedWhileOneThatWaitsInItsJoinIsKept() {
    WireClassicMember stuck = newMember().formStableGroup();
    WireClassicMember waiting = newMember().startJoin();
    stuck.awaitRebalance();

    advanceWhileHeartbeating(REBALANCE_MS, stuck);

    assertThat(waiting.receiveJoinResponse().members()).hasSize(1);
    assertThat(stuck.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aLeaderThatNeverSyncsIsRemoved() {
    config.put("num.network.threads", "1");
    WireClassicMember leader = newMember().formStableGroup();
    WireClassicMember follower = newMember();
    leader.rebalanceWith(follower);
    follower.wire.send(follower.syncRequest());
    // The broker has one event loop, so after two more round trips it has read the SyncGroup, and
    // the clock may move.
    leader.describe(5);
    leader.describe(5);

    advanceWhileHeartbeating(REBALANCE_MS, leader);

    assertThat(follower.wire.receive(SyncGroupResponse.class).errorCode())
        .isEqualTo(REBALANCE_IN_PROGRESS);
    assertThat(members()).containsExactly(follower.id);
  }

  @Test
  void aNewMemberThatVanishesInItsJoinIsRemoved() throws IOException {
    WireClassicMember stays = newMember().formStableGroup();
    WireClassicMember vanishes = newMember().startJoin();
    stays.awaitRebalance();
    vanishes.wire.close();
    stays.startJoin().receiveJoinResponse();
    stays.sync(stays, vanishes);

    advanceWhileHeartbeating(SESSION_MS, stays);

    assertThat(members()).containsExactly(stays.id);
  }

  @Test
  void aPendingMemberIdExpires() {
    WireClassicMember member = newMember();
    member.wire.send(member.joinRequest());
    assertThat(member.receiveJoinResponse().errorCode()).isEqualTo(MEMBER_ID_REQUIRED);

    clock.advance(Duration.ofMillis(SESSION_MS));

    assertThat(member.startJoin().receiveJoinResponse().errorCode()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aNewGroupCanBeMadeToWaitForMoreMembers() {
    config.put("group.initial.rebalance.delay.ms", "3000");
    WireClassicMember first = newMember().startJoin();
    eventually().until(() -> members().size() == 1);
    newMember().startJoin();
    eventually().until(() -> members().size() == 2);

    clock.advance(Duration.ofSeconds(6));

    assertThat(first.receiveJoinResponse().members()).hasSize(2);
    assertThat(first.generation).isEqualTo(1);
  }

  @Test
  void aFullGroupRejectsNewMembers() {
    config.put("group.max.size", "1");
    newMember().formStableGroup();

    assertThat(newMember().withInstanceId("second").startJoin().receiveJoinResponse().errorCode())
        .isEqualTo(GROUP_MAX_SIZE_REACHED);
  }
}
