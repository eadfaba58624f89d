package dev.odradek.compat.broker;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ConsumerWire;
import dev.odradek.compat.MemberWire;
import dev.odradek.compat.Settings;
import dev.odradek.compat.TopicWire;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class ConsumerGroupLifeTest extends OwnBrokerTest {
  private static final Duration SESSION = Duration.ofSeconds(45);

  private ConsumerWire join(TopicWire orders) {
    return new ConsumerWire(newMember(), orders).join();
  }

  private void restart(ConsumerWire... consumers) {
    stop();
    Stream.of(consumers).forEach(consumer -> consumer.member.wire = newMember().wire);
  }

  private Settings ownSettings() {
    return new Settings(admin(), new ConfigResource(ConfigResource.Type.GROUP, group));
  }

  @Test
  void aSilentMembersPartitionsMoveWhenItsSessionEnds() {
    ConsumerWire silent = join(newTopic(2));
    ConsumerWire other = join(silent.topic);

    clock.advance(SESSION.minusMillis(1));
    assertThat(other.beat().partitions()).isEmpty();
    clock.advance(Duration.ofMillis(1));

    assertThat(other.beat().partitions()).containsExactly(0, 1);
    assertThat(silent.send(silent.report()).errorCode()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aMemberThatHeartbeatsButNeverLetsGoIsRemoved() {
    ConsumerWire stuck = join(newTopic(2));
    ConsumerWire other = join(stuck.topic);

    for (int i = 0; i < 2; i++) {
      stuck.beat();
      clock.advance(Duration.ofMillis(ConsumerWire.REBALANCE_MS / 2));
    }

    assertThat(other.beat().partitions()).containsExactly(0, 1);
    assertThat(stuck.send(stuck.report()).errorCode()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aStaticMemberThatNeverReturnsLosesItsPartitions() {
    ConsumerWire away = new ConsumerWire(newMember().named("a"), newTopic(1)).join();
    away.succeed(away.request().memberEpoch(-2));
    clock.advance(SESSION.minusSeconds(1));
    ConsumerWire other = join(away.topic);
    assertThat(other.partitions()).isEmpty();

    clock.advance(Duration.ofSeconds(1));

    assertThat(other.beat().partitions()).containsExactly(0);
  }

  @Test
  void aRestartInTheMiddleOfAMoveLeavesThePartitionWithOneOwner() {
    ConsumerWire elder = join(newTopic(2));
    ConsumerWire newcomer = join(elder.topic);
    var before = elder.awaitTold(1).describe();

    restart(elder, newcomer);

    assertThat(elder.describe()).usingRecursiveComparison().isEqualTo(before);
    assertThat(newcomer.beat().partitions()).isEmpty();
    elder.comply();
    assertThat(newcomer.beat().partitions()).hasSize(1).isNotEqualTo(elder.partitions());
  }

  @Test
  void aPatternStillHoldsItsTopicsAfterARestart() {
    var consumer = new ConsumerWire(newMember(), newTopic(2));
    int epoch =
        consumer.succeed(
                consumer.joinRequest().subscribedTopicNames(null).subscribedTopicRegex("topic-.*"))
            .member
            .generation;

    restart(consumer);
    assertThat(consumer.comply().partitions()).containsExactly(0, 1);
    assertThat(consumer.member.generation).isEqualTo(epoch);

    TopicWire.create(connect(), "not-topic-later", 4);
    TopicWire.create(connect(), "topic-later", 1);
    assertThat(consumer.awaitTold(3).partitions()).containsExactly(0, 0, 1);
  }

  @Test
  void membersAreToldToAskOftenOnlyWhileNewsIsLikely() {
    var consumer = new ConsumerWire(newMember(), newTopic(1));
    assertThat(consumer.send(consumer.joinRequest()).heartbeatIntervalMs()).isEqualTo(250);

    clock.advance(Duration.ofSeconds(5));

    assertThat(consumer.send(consumer.report()).heartbeatIntervalMs()).isEqualTo(5000);
  }

  @Test
  void aGroupsOwnSettingsTakeEffectAndSurviveARestart() {
    ownSettings().set("consumer.session.timeout.ms=60000", "consumer.heartbeat.interval.ms=7000");
    stop();
    ConsumerWire consumer = join(newTopic(1));

    clock.advance(Duration.ofSeconds(59));
    assertThat(consumer.send(consumer.report()).heartbeatIntervalMs()).isEqualTo(7000);
    clock.advance(Duration.ofSeconds(60));

    assertThat(consumer.describe().members()).isEmpty();
  }

  @Test
  void offsetsAgeFromWhenTheGroupEmptiesAndThenTheGroupGoes() {
    settings.putAll(
        Map.of("offsets.retention.minutes", "1", "offsets.retention.check.interval.ms", "10000"));
    ConsumerWire consumer = join(newTopic(1));
    consumer.member.commit(consumer.topic, 5);
    for (int i = 0; i < 3; i++) {
      clock.advance(Duration.ofSeconds(40));
      consumer.beat();
    }
    consumer.succeed(consumer.request().memberEpoch(-1));

    restart(consumer);
    clock.advance(Duration.ofSeconds(50));
    assertThat(consumer.member.committed(consumer.topic).committedOffset()).isEqualTo(5);

    eventually()
        .until(
            () -> {
              clock.advance(Duration.ofSeconds(10));
              return consumer.describe().errorCode() == GROUP_ID_NOT_FOUND;
            });
    assertThat(consumer.member.committed(consumer.topic).committedOffset()).isEqualTo(-1);
  }

  @Test
  void aFullGroupTurnsNewcomersAway() {
    settings.put("group.consumer.max.size", "1");
    ConsumerWire first = join(newTopic(1));
    var second = new ConsumerWire(newMember(), first.topic);

    assertThat(second.send(second.joinRequest()).errorCode()).isEqualTo(GROUP_MAX_SIZE_REACHED);
    assertThat(first.join().partitions()).containsExactly(0);
  }

  @Test
  void aReleaseThatCannotBeStoredFreesNothing() {
    ConsumerWire elder = join(newTopic(2));
    ConsumerWire newcomer = join(elder.topic);
    elder.awaitTold(1);

    disk.setFull(true);
    assertThat(elder.send(elder.report()).errorCode()).isEqualTo(NOT_COORDINATOR);
    assertThat(newcomer.beat().partitions()).isEmpty();
    disk.setFull(false);

    elder.comply();
    assertThat(newcomer.beat().partitions()).hasSize(1);
  }

  @Test
  void thePolicyCanForbidALiveGroupsUpgrade() {
    settings.put("group.consumer.migration.policy", "Disabled");
    var consumer = new ConsumerWire(newMember(), newTopic(1));
    MemberWire classic = newMember().settleAlone();

    assertThat(consumer.send(consumer.joinRequest()).errorMessage())
        .contains("group.consumer.migration.policy");

    classic.leave();
    assertThat(consumer.join().partitions()).containsExactly(0);
  }
}
