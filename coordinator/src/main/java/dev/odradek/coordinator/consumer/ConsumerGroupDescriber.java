package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import java.util.stream.Stream;

/**
 * Builds a consumer group's entries in ListGroups and ConsumerGroupDescribe. The group's state is
 * not stored, but derived from its epochs.
 */
public record ConsumerGroupDescriber(ConsumerGroupStore store, ClusterSnapshot cluster) {
  private static final byte CLASSIC_MEMBER = 0;
  private static final byte CONSUMER_MEMBER = 1;

  private String state() {
    if (store.members().isEmpty()) {
      return "Empty";
    }
    if (store.isTargetAssignmentStale()) {
      return "Assigning";
    }
    return store.members().stream()
            .allMatch(member -> member.assignment.isStableAt(store.assignmentEpoch()))
        ? "Stable"
        : "Reconciling";
  }

  public ListedGroup asListedGroup() {
    return new ListedGroup()
        .groupId(store.groupId)
        .protocolType(ConsumerProtocol.PROTOCOL_TYPE)
        .groupState(state())
        .groupType("consumer");
  }

  public ConsumerGroupDescribeResponse.DescribedGroup asDescribedGroup(String assignor) {
    return new ConsumerGroupDescribeResponse.DescribedGroup()
        .groupId(store.groupId)
        .groupState(state())
        .groupEpoch(store.groupEpoch())
        .assignmentEpoch(store.assignmentEpoch())
        .assignorName(assignor)
        .members(store.members().stream().map(this::describe).toList());
  }

  private ConsumerGroupDescribeResponse.Member describe(ConsumerGroupMember member) {
    ConsumerMemberMetadata metadata = member.metadata;
    return new ConsumerGroupDescribeResponse.Member()
        .memberId(member.id)
        .instanceId(metadata.instanceId())
        .rackId(metadata.rackId())
        .memberEpoch(member.assignment.epoch())
        .clientId(metadata.clientId())
        .clientHost(metadata.host())
        .subscribedTopicNames(metadata.topics().stream().sorted().toList())
        .subscribedTopicRegex(metadata.pattern())
        .assignment(describe(member.assignment.all()))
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
