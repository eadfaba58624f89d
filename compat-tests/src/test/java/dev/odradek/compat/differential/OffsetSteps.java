package dev.odradek.compat.differential;

import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetDeleteRequest;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import java.util.List;

/** Requests about a group's offsets, from its members and from outside. */
record OffsetSteps(Cast cast, MemberSteps members) {
  Step commit() {
    String topic = cast.topic();
    var offsets =
        cast.partitions().stream()
            .map(
                index ->
                    new OffsetCommitRequest.OffsetCommitRequestPartition()
                        .partitionIndex(index)
                        .committedOffset(cast.dice.nextInt(100))
                        .committedLeaderEpoch(cast.any(-1, 0))
                        .committedMetadata(
                            cast.oneIn(20) ? "m".repeat(5000) : cast.any("", "note")))
            .toList();
    var request =
        new OffsetCommitRequest()
            .groupId(cast.group())
            .topics(
                List.of(
                    new OffsetCommitRequest.OffsetCommitRequestTopic()
                        .name(topic)
                        .topicId(cast.idOf(topic))
                        .partitions(offsets)));
    MemberSteps.Member member = members.member();
    return Step.of(
        cast.oneIn(4)
            ? request
            : request
                .memberId(member.id)
                .groupInstanceId(member.instanceId)
                .generationIdOrMemberEpoch(member.generation));
  }

  Step fetch() {
    String topic = cast.topic();
    List<Integer> partitions = cast.partitions();
    MemberSteps.Member member = members.member();
    var group =
        new OffsetFetchRequestGroup()
            .groupId(cast.group())
            .topics(
                cast.oneIn(3)
                    ? null
                    : List.of(
                        new OffsetFetchRequestTopics()
                            .name(topic)
                            .topicId(cast.idOf(topic))
                            .partitionIndexes(partitions)));
    return Step.of(
        new OffsetFetchRequest()
            .groupId(group.groupId())
            .requireStable(cast.oneIn(2))
            .topics(List.of(new OffsetFetchRequestTopic().name(topic).partitionIndexes(partitions)))
            .groups(
                List.of(
                    cast.oneIn(2)
                        ? group
                        : group.memberId(member.id).memberEpoch(member.generation))));
  }

  Step delete() {
    var partitions =
        cast.partitions().stream()
            .map(
                index ->
                    new OffsetDeleteRequest.OffsetDeleteRequestPartition().partitionIndex(index))
            .toList();
    return Step.of(
        new OffsetDeleteRequest()
            .groupId(cast.group())
            .topics(
                List.of(
                    new OffsetDeleteRequest.OffsetDeleteRequestTopic()
                        .name(cast.topic())
                        .partitions(partitions))));
  }
}
