package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import java.util.stream.Stream;

/** A group as operators see it. */
record Description(Register register, ClusterSnapshot cluster) {
  private static final byte CLASSIC_MEMBER = 0;
  private static final byte CONSUMER_MEMBER = 1;

  private String state() {
    if (register.members().isEmpty()) {
      return "Empty";
    }
    if (register.areTargetsStale()) {
      return "Assigning";
    }
    return register.members().stream()
            .allMatch(
                member ->
                    member.holding.isSettled() && member.holding.epoch() == register.targetEpoch())
        ? "Stable"
        : "Reconciling";
  }

  ListedGroup brief() {
    return new ListedGroup()
        .groupId(register.groupId)
        .protocolType(ClassicBytes.PROTOCOL_TYPE)
        .groupState(state())
        .groupType("consumer");
  }

  ConsumerGroupDescribeResponse.DescribedGroup full(String assignor) {
    return new ConsumerGroupDescribeResponse.DescribedGroup()
        .groupId(register.groupId)
        .groupState(state())
        .groupEpoch(register.epoch())
        .assignmentEpoch(register.targetEpoch())
        .assignorName(assignor)
        .members(register.members().stream().map(this::describe).toList());
  }

  private ConsumerGroupDescribeResponse.Member describe(Subscriber member) {
    Profile profile = member.profile;
    return new ConsumerGroupDescribeResponse.Member()
        .memberId(member.id)
        .instanceId(profile.instanceId())
        .rackId(profile.rackId())
        .memberEpoch(member.holding.epoch())
        .clientId(profile.clientId())
        .clientHost(profile.host())
        .subscribedTopicNames(profile.topics().stream().sorted().toList())
        .subscribedTopicRegex(profile.pattern())
        .assignment(describe(member.holding.all()))
        .targetAssignment(describe(member.target.stream()))
        .memberType(member.isClassic() ? CLASSIC_MEMBER : CONSUMER_MEMBER);
  }

  private ConsumerGroupDescribeResponse.Assignment describe(Stream<PartitionId> partitions) {
    return new ConsumerGroupDescribeResponse.Assignment()
        .topicPartitions(
            PartitionId.byTopic(
                partitions.filter(each -> cluster.topic(each.topicId()) != null).toList(),
                (topicId, indexes) ->
                    new ConsumerGroupDescribeResponse.TopicPartitions()
                        .topicId(topicId)
                        .topicName(requireNonNull(cluster.topic(topicId)).name())
                        .partitions(indexes)));
  }
}
