package dev.odradek.assurance.differential;

import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetDeleteRequest;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import java.util.List;
import java.util.function.Supplier;

/** Generates requests about a group's offsets, from its members and from non-members. */
record OffsetRequests(EpisodeContext context, Supplier<GroupRequests.Member> members) {
  GeneratedRequest commit() {
    String topic = context.topic();
    var offsets =
        context.partitions().stream()
            .map(
                index ->
                    new OffsetCommitRequest.OffsetCommitRequestPartition()
                        .partitionIndex(index)
                        .committedOffset(context.random.nextInt(100))
                        .committedLeaderEpoch(context.any(-1, 0))
                        .committedMetadata(
                            context.oneIn(20) ? "m".repeat(5000) : context.any("", "note")))
            .toList();
    var request =
        new OffsetCommitRequest()
            .groupId(context.group())
            .topics(
                List.of(
                    new OffsetCommitRequest.OffsetCommitRequestTopic()
                        .name(topic)
                        .topicId(context.idOf(topic))
                        .partitions(offsets)));
    GroupRequests.Member member = members.get();
    return GeneratedRequest.of(
        context.oneIn(4)
            ? request
            : request
                .memberId(member.id)
                .groupInstanceId(member.instanceId)
                .generationIdOrMemberEpoch(member.generation));
  }

  GeneratedRequest fetch() {
    String topic = context.topic();
    List<Integer> partitions = context.partitions();
    GroupRequests.Member member = members.get();
    var group =
        new OffsetFetchRequestGroup()
            .groupId(context.group())
            .topics(
                context.oneIn(3)
                    ? null
                    : List.of(
                        new OffsetFetchRequestTopics()
                            .name(topic)
                            .topicId(context.idOf(topic))
                            .partitionIndexes(partitions)));
    return GeneratedRequest.of(
        new OffsetFetchRequest()
            .groupId(group.groupId())
            .requireStable(context.oneIn(2))
            .topics(List.of(new OffsetFetchRequestTopic().name(topic).partitionIndexes(partitions)))
            .groups(
                List.of(
                    context.oneIn(2)
                        ? group
                        : group.memberId(member.id).memberEpoch(member.generation))));
  }

  GeneratedRequest delete() {
    var partitions =
        context.partitions().stream()
            .map(
                index ->
                    new OffsetDeleteRequest.OffsetDeleteRequestPartition().partitionIndex(index))
            .toList();
    return GeneratedRequest.of(
        new OffsetDeleteRequest()
            .groupId(context.group())
            .topics(
                List.of(
                    new OffsetDeleteRequest.OffsetDeleteRequestTopic()
                        .name(context.topic())
                        .partitions(partitions))));
  }
}
