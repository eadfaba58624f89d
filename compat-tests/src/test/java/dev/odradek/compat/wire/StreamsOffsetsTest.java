package dev.odradek.compat.wire;

import static dev.odradek.compat.WireStreamsMember.settle;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.STALE_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireConsumerMember;
import dev.odradek.compat.WireStreamsMember;
import dev.odradek.compat.WireTopic;
import dev.odradek.compat.WireTxnProducer;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.ListGroupsRequest;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.OffsetDeleteRequest;
import dev.odradek.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestPartition;
import dev.odradek.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import dev.odradek.protocol.message.OffsetDeleteResponse;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.odradek.protocol.message.OffsetFetchResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A streams group's offsets, and its place among the other types of group. */
class StreamsOffsetsTest extends StreamsProtocolTestBase {

  private static ErrorCode commit(
      WireStreamsMember sender, WireTopic orders, int partition, int epoch) {
    var commit = new OffsetCommitRequestPartition().partitionIndex(partition).committedOffset(5);
    return sender.member.commit(
        sender.member.commitRequest(orders, commit).generationIdOrMemberEpoch(epoch), 9);
  }

  private ErrorCode deleteOffset() {
    var partitions =
        new OffsetDeleteRequestTopic()
            .name(topic)
            .partitions(List.of(new OffsetDeleteRequestPartition()));
    return connect()
        .send(new OffsetDeleteRequest().groupId(group).topics(List.of(partitions)))
        .receive(OffsetDeleteResponse.class)
        .topics()
        .get(0)
        .partitions()
        .get(0)
        .errorCode();
  }

  private List<String> listed(String type) {
    return connect()
        .send(new ListGroupsRequest().typesFilter(List.of(type)))
        .receive(ListGroupsResponse.class)
        .groups()
        .stream()
        .filter(each -> each.groupId().equals(group))
        .map(each -> each.protocolType() + " " + each.groupState())
        .toList();
  }

  @Test
  void aCommitWithAnOlderEpochIsAcceptedOnlyForATaskOwnedSinceThen() {
    WireTopic orders = newTopic(2);
    WireStreamsMember elder = soleOwner(2);
    int oldEpoch = elder.member.generation;
    WireStreamsMember newcomer = newStatefulMember().join();
    settle(elder, newcomer);
    int kept = elder.activeTasks().contains("0_0") ? 0 : 1;

    assertThat(commit(elder, orders, kept, oldEpoch)).isEqualTo(NONE);
    assertThat(commit(elder, orders, 1 - kept, oldEpoch)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(commit(elder, orders, kept, elder.member.generation + 1))
        .isEqualTo(STALE_MEMBER_EPOCH);

    newcomer.leave();
    elder.awaitActive(2);

    assertThat(commit(elder, orders, 1 - kept, oldEpoch)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(commit(elder, orders, 1 - kept, elder.member.generation)).isEqualTo(NONE);
    assertThat(commit(newcomer, orders, 1 - kept, elder.member.generation))
        .isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(newMember().commit(orders, 1)).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aTransactionMayCommitWithAnOlderEpochToo() {
    WireTopic orders = newTopic(1);
    WireStreamsMember owner = soleOwner(1);
    int oldEpoch = owner.member.generation;
    WireStreamsMember idle = newStatefulMember().join();
    settle(owner, idle);
    WireTxnProducer producer = newProducer(true);
    assertThat(owner.member.generation).isGreaterThan(oldEpoch);
    owner.member.generation = oldEpoch;
    idle.member.generation = oldEpoch;

    assertThat(producer.sendOffset(idle.member, orders, 9, 5)).isEqualTo(ILLEGAL_GENERATION);
    producer.writeOffset(owner.member, orders, 7).finish(true);

    eventually().until(() -> owner.member.stableOffset(orders).committedOffset() == 7);
  }

  @Test
  void aFetchThatNamesAMemberNeedsItsEpoch() {
    newTopic(1);
    WireStreamsMember owner = soleOwner(1);
    int epoch = owner.member.generation;
    var asked =
        Stream.of(
            new OffsetFetchRequestGroup().memberId(owner.member.id).memberEpoch(epoch),
            new OffsetFetchRequestGroup().memberId(owner.member.id).memberEpoch(epoch + 1),
            new OffsetFetchRequestGroup().memberId("stranger").memberEpoch(epoch));

    assertThat(
            asked.map(
                each -> new OffsetFetchRequest().groups(List.of(each.groupId(group).topics(null)))))
        .extracting(
            request ->
                connect()
                    .send(request)
                    .receive(OffsetFetchResponse.class)
                    .groups()
                    .get(0)
                    .errorCode())
        .containsExactly(NONE, STALE_MEMBER_EPOCH, UNKNOWN_MEMBER_ID);
  }

  @Test
  void offsetsAndTheGroupCanBeDeletedOnlyWhileItIsEmpty() {
    WireTopic orders = newTopic(1);
    WireStreamsMember owner = soleOwner(1);
    assertThat(owner.member.commit(orders, 5)).isEqualTo(NONE);

    assertThat(listed("streams")).containsExactly("streams Stable");
    assertThat(listed("consumer")).isEmpty();
    assertThat(deleteOffset()).isEqualTo(GROUP_SUBSCRIBED_TO_TOPIC);
    assertThat(owner.member.delete(2)).isEqualTo(NON_EMPTY_GROUP);

    owner.leave();

    assertThat(deleteOffset()).isEqualTo(NONE);
    assertThat(owner.member.committed(orders).committedOffset()).isEqualTo(-1);
    assertThat(owner.member.delete(2)).isEqualTo(NONE);
    assertThat(listed("streams")).isEmpty();
  }

  @Test
  void anEmptyGroupChangesBetweenClassicAndStreamsAndKeepsItsOffsets() {
    WireTopic orders = newTopic(1);
    WireClassicMember classic = newMember().formStableGroup();
    assertThat(classic.commit(orders, 5)).isEqualTo(NONE);
    WireStreamsMember streams = newStatefulMember();

    assertThat(streams.errorOf(streams.joinRequest())).isEqualTo(GROUP_ID_NOT_FOUND);
    classic.leave();
    streams.join();

    assertThat(listed("streams")).hasSize(1);
    assertThat(classic.committed(orders).committedOffset()).isEqualTo(5);
    assertThat(
            connect().send(newMember().joinRequest()).receive(JoinGroupResponse.class).errorCode())
        .isEqualTo(INCONSISTENT_GROUP_PROTOCOL);

    streams.leave();
    newMember().formStableGroup();

    assertThat(listed("classic")).hasSize(1);
    assertThat(streams.describe().errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);
    assertThat(classic.committed(orders).committedOffset()).isEqualTo(5);
  }

  @Test
  void aStreamsGroupAndAConsumerGroupNeverBecomeEachOther() {
    WireConsumerMember consumer = new WireConsumerMember(newMember(), newTopic(1));
    WireStreamsMember streams = newStatefulMember().join().leave();

    assertThat(consumer.send(consumer.joinRequest()).errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);

    streams.member.delete(2);
    consumer.join().succeed(consumer.request().memberEpoch(-1));

    assertThat(streams.errorOf(streams.joinRequest())).isEqualTo(GROUP_ID_NOT_FOUND);
  }
}
