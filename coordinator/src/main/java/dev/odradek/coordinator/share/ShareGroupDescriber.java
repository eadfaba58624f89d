package dev.odradek.coordinator.share;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.ShareGroupDescribeResponse;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;

/** Describes a share group, for ListGroups and ShareGroupDescribe. */
public record ShareGroupDescriber(ShareGroupStore store, ClusterSnapshot cluster) {
  private String state() {
    return store.hasMembers() ? "Stable" : "Empty";
  }

  public ListedGroup asListedGroup() {
    return new ListedGroup()
        .groupId(store.groupId)
        .protocolType("share")
        .groupState(state())
        .groupType("share");
  }

  public ShareGroupDescribeResponse.DescribedGroup describe() {
    return new ShareGroupDescribeResponse.DescribedGroup()
        .groupId(store.groupId)
        .groupState(state())
        .groupEpoch(store.groupEpoch())
        // A group without members has nothing left to assign.
        .assignmentEpoch(store.hasMembers() ? store.assignmentEpoch() : store.groupEpoch())
        .assignorName("simple")
        .members(store.members().stream().map(this::describe).toList());
  }

  private ShareGroupDescribeResponse.Member describe(ShareGroupMember member) {
    ShareGroupMemberMetadataValue metadata =
        requireNonNullElseGet(member.metadata, ShareGroupMemberMetadataValue::new);
    return new ShareGroupDescribeResponse.Member()
        .memberId(member.id)
        .memberEpoch(member.epoch)
        .rackId(metadata.rackId())
        .clientId(metadata.clientId())
        .clientHost(metadata.clientHost())
        .subscribedTopicNames(member.topics())
        .assignment(
            new ShareGroupDescribeResponse.Assignment()
                .topicPartitions(
                    PartitionId.byTopic(
                        member.assigned.stream()
                            .filter(each -> cluster.topic(each.topicId()) != null)
                            .toList(),
                        (id, indexes) ->
                            new ShareGroupDescribeResponse.TopicPartitions()
                                .topicId(id)
                                .topicName(requireNonNull(cluster.topic(id)).name())
                                .partitions(indexes))));
  }
}
