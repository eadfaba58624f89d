package dev.odradek.compat.broker;

import static dev.odradek.compat.MemberWire.REBALANCE_MS;
import static dev.odradek.compat.MemberWire.SESSION_MS;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.MemberWire;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupDeadlinesTest extends OwnBrokerTest {
  private void passWhileHeartbeating(long durationMs, MemberWire... members) {
    for (long passedMs = 0; passedMs < durationMs; passedMs += 10_000) {
      Stream.of(members).forEach(MemberWire::heartbeat);
      clock.advance(Duration.ofSeconds(10));
    }
  }

  private List<String> members() {
    return newMember().describe(5).members().stream().map(DescribedGroupMember::memberId).toList();
  }

  @Test
  void aSilentMemberIsRemovedWhenItsSessionEnds() {
    MemberWire member = newMember().settleAlone();

    clock.advance(Duration.ofMillis(SESSION_MS - 1));
    assertThat(members()).containsExactly(member.id);
    clock.advance(Duration.ofMillis(1));

    assertThat(member.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aMemberThatNeverRejoinsIsRemovedWhileOneThatWaitsInItsJoinIsKept() {
    MemberWire stuck = newMember().settleAlone();
    MemberWire waiting = newMember().startJoin();
    stuck.awaitRebalance();

    passWhileHeartbeating(REBALANCE_MS, stuck);

    assertThat(waiting.joined().members()).hasSize(1);
    assertThat(stuck.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aLeaderThatNeverSyncsIsRemoved() {
    settings.put("num.network.threads", "1");
    MemberWire leader = newMember().settleAlone();
    MemberWire follower = newMember();
    leader.admit(follower);
    follower.wire.send(follower.syncRequest());
    // After two more turns of the one loop, the sync has arrived, and time may pass.
    leader.describe(5);
    leader.describe(5);

    passWhileHeartbeating(REBALANCE_MS, leader);

    assertThat(follower.wire.receive(SyncGroupResponse.class).errorCode())
        .isEqualTo(REBALANCE_IN_PROGRESS);
    assertThat(members()).containsExactly(follower.id);
  }

  @Test
  void aNewMemberThatVanishesInItsJoinIsRemoved() throws IOException {
    MemberWire stays = newMember().settleAlone();
    MemberWire vanishes = newMember().startJoin();
    stays.awaitRebalance();
    vanishes.wire.close();
    stays.startJoin().joined();
    stays.sync(stays, vanishes);

    passWhileHeartbeating(SESSION_MS, stays);

    assertThat(members()).containsExactly(stays.id);
  }

  @Test
  void anIdThatIsNeverUsedIsForgotten() {
    MemberWire member = newMember();
    member.wire.send(member.joinRequest());
    assertThat(member.joined().errorCode()).isEqualTo(MEMBER_ID_REQUIRED);

    clock.advance(Duration.ofMillis(SESSION_MS));

    assertThat(member.startJoin().joined().errorCode()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aNewGroupCanBeMadeToWaitForMoreMembers() {
    settings.put("group.initial.rebalance.delay.ms", "3000");
    MemberWire first = newMember().startJoin();
    eventually().until(() -> members().size() == 1);
    newMember().startJoin();
    eventually().until(() -> members().size() == 2);

    clock.advance(Duration.ofSeconds(6));

    assertThat(first.joined().members()).hasSize(2);
    assertThat(first.generation).isEqualTo(1);
  }

  @Test
  void aFullGroupTurnsNewcomersAway() {
    settings.put("group.max.size", "1");
    newMember().settleAlone();

    assertThat(newMember().named("second").startJoin().joined().errorCode())
        .isEqualTo(GROUP_MAX_SIZE_REACHED);
  }
}
