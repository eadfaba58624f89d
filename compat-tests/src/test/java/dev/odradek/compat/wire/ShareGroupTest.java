package dev.odradek.compat.wire;

import static dev.odradek.compat.WireShareMember.ACCEPT;
import static dev.odradek.compat.WireShareMember.REJECT;
import static dev.odradek.compat.WireShareMember.RELEASE;
import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.ShareGroupTestBase;
import dev.odradek.compat.WireConsumerMember;
import dev.odradek.compat.WireShareMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.JoinGroupResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.ShareGroupDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A share group's members, offsets and deletion. */
class ShareGroupTest extends ShareGroupTestBase {
  private ShareGroupDescription describe() throws Exception {
    return admin().describeShareGroups(List.of(group)).all().get().get(group);
  }

  /** Returns a member that has accepted offsets 0 and 2 of 5. */
  private WireShareMember partlyDone() {
    configure(EARLIEST);
    WireTopic orders = newTopic(1);
    orders.produce(batchOf(5));
    var member = join(orders);
    member.acquire(3);
    assertThat(member.acknowledge(0, 2, ACCEPT, RELEASE, ACCEPT)).isEqualTo(NONE);
    return member;
  }

  /**
   * Apache Kafka's leader keeps a group's state in memory until the last member's connection has
   * closed.
   */
  private static void stop(WireShareMember member) throws IOException {
    member.leave();
    member.topic.wire().finish();
  }

  private KafkaFuture<Void> deleteOffsets() {
    return admin().deleteShareGroupOffsets(group, Set.of(topic)).all();
  }

  @Test
  void severalMembersShareAPartitionAndTheGroupIsStableOrEmpty() throws Exception {
    var one = join(newTopic(1));
    var other = join(one.topic);

    assertThat(describe().groupState()).isEqualTo(GroupState.STABLE);
    assertThat(describe().members())
        .extracting(member -> member.assignment().topicPartitions())
        .containsExactly(Set.of(first), Set.of(first));
    assertThat(
            admin()
                .listGroups(new ListGroupsOptions().withTypes(Set.of(GroupType.SHARE)))
                .all()
                .get())
        .extracting(GroupListing::groupId)
        .contains(group);
    one.leave();
    other.leave();
    assertThat(describe().groupState()).isEqualTo(GroupState.EMPTY);
  }

  @Test
  void aWrongEpochOrAnUnknownMemberIsRejected() {
    var member = join(newTopic(1));

    assertThat(
            member.send(member.heartbeatRequest().memberEpoch(member.memberEpoch + 9)).errorCode())
        .isEqualTo(FENCED_MEMBER_EPOCH);
    assertThat(
            member.send(member.heartbeatRequest().memberId(Uuid.random().toString())).errorCode())
        .isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(member.send(member.heartbeatRequest()).errorCode()).isEqualTo(NONE);
  }

  @Test
  void aShareGroupServesNoOtherKindOfMember() {
    var member = join(newTopic(1));
    var consumer = new WireConsumerMember(newMember(), member.topic);

    assertThat(consumer.send(consumer.joinRequest()).errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);
    assertThat(
            connect().send(newMember().joinRequest()).receive(JoinGroupResponse.class).errorCode())
        .isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
    member.leave();
    assertThat(newMember().commit(member.topic, 1)).isEqualTo(GROUP_ID_NOT_FOUND);
  }

  @Test
  void aGroupWithOffsetsServesNoShareConsumer() {
    var member = new WireShareMember(newTopic(1), group);
    assertThat(newMember().commit(member.topic, 1)).isEqualTo(NONE);

    assertThat(member.send(member.heartbeatRequest()).errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);
  }

  @Test
  void lagLeavesOutFinishedRecordsAndIsKnownAtOnceAfterAReset() throws Exception {
    var member = partlyDone();
    awaitLag(3);
    stop(member);

    admin().alterShareGroupOffsets(group, Map.of(first, 0L)).all().get();

    assertThat(startAndLag()).containsExactly(0L, 5L);
    assertThat(join(member.topic).acquire(5)).isEqualTo("0-4#1");
  }

  @Test
  void aGroupWithMembersKeepsItsOffsets() {
    partlyDone();

    for (KafkaFuture<Void> change :
        List.of(
            admin().alterShareGroupOffsets(group, Map.of(first, 0L)).all(),
            deleteOffsets(),
            admin().deleteShareGroups(List.of(group)).all())) {
      assertThatThrownBy(change::get).hasCauseInstanceOf(GroupNotEmptyException.class);
    }
    awaitLag(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void afterItsOffsetsOrItselfWereDeletedAGroupStartsAgain(boolean isWholeGroup) throws Exception {
    var member = partlyDone();
    stop(member);

    (isWholeGroup ? admin().deleteShareGroups(List.of(group)).all() : deleteOffsets()).get();

    assertThat(startAndLag()).isEmpty();
    assertThat(join(member.topic).acquire(5)).isEqualTo("0-4#1");
  }

  @Test
  void aPartitionThatIsAddedLaterIsReadFromItsStart() throws Exception {
    var member = join(newTopic(1));
    admin().createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all().get();

    eventually()
        .until(
            () ->
                member.send(member.heartbeatRequest()).errorCode() == NONE
                    && member.partitions.size() == 2);

    var offsets =
        admin()
            .listShareGroupOffsets(Map.of(group, new ListShareGroupOffsetsSpec()))
            .partitionsToOffsetInfo(group)
            .get();
    assertThat(offsets.get(new TopicPartition(topic, 1)).startOffset()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "share.record.lock.duration.ms=1000",
        "share.delivery.count.limit=11",
        "share.partition.max.record.locks=99",
        "share.auto.offset.reset=none",
        "share.isolation.level=all",
        "errors.deadletterqueue.topic.name=__mine"
      })
  void aConfigOutsideItsBoundsIsRejected(String config) {
    assertThatThrownBy(() -> groupConfigs().set(config))
        .hasCauseInstanceOf(InvalidConfigurationException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rejectedAndExhaustedRecordsGoToTheDeadLetterTopic(boolean copies) {
    WireTopic deadLetters =
        WireTopic.create(connect(), "dlq." + topic, 1, "errors.deadletterqueue.group.enable=true");
    configure(
        EARLIEST,
        "share.delivery.count.limit=2",
        "errors.deadletterqueue.topic.name=" + deadLetters.name(),
        "errors.deadletterqueue.copy.record.enable=" + copies);
    var member = join(newTopic(1).append("rejected", "exhausted"));
    member.acquire(1);
    assertThat(member.acknowledge(0, 0, REJECT)).isEqualTo(NONE);
    awaitLag(1);
    for (int i = 0; i < 2; i++) {
      member.acquire(1);
      assertThat(member.acknowledge(1, 1, RELEASE)).isEqualTo(NONE);
    }
    awaitLag(0);

    var reader =
        closeLater(
            new KafkaConsumer<>(
                SecuredMode.clientConfig(
                    Map.of(
                        "bootstrap.servers",
                        address(),
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        "10")),
                new StringDeserializer(),
                new StringDeserializer()));
    reader.assign(List.of(new TopicPartition(deadLetters.name(), 0)));
    var records = reader.poll(Duration.ofSeconds(30));
    assertThat(records)
        .extracting(ConsumerRecord::value)
        .containsExactly(copies ? "rejected" : null, copies ? "exhausted" : null);
    assertThat(records)
        .extracting(
            record ->
                Stream.of("topic", "partition", "offset", "group", "delivery.count")
                    .map(
                        name ->
                            new String(
                                record.headers().lastHeader("__dlq.errors." + name).value(), UTF_8))
                    .toList())
        .containsExactly(
            List.of(topic, "0", "0", group, "1"), List.of(topic, "0", "1", group, "2"));
  }

  @Test
  void aDeadLetterTopicThatHasNotAgreedGetsNothingAndTheGroupGoesOn() {
    WireTopic other = WireTopic.create(connect(), "dlq." + topic, 1);
    configure(EARLIEST, "errors.deadletterqueue.topic.name=" + other.name());
    var member = join(newTopic(1).append("rejected"));
    member.acquire(1);

    assertThat(member.acknowledge(0, 0, REJECT)).isEqualTo(NONE);

    awaitLag(0);
    assertThat(other.endOffset()).isZero();
  }
}
