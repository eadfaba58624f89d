package dev.odradek.coordinator.share;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.record.ShareGroupRecord;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;
import dev.odradek.protocol.message.ShareGroupMetadataValue;
import dev.odradek.protocol.message.ShareGroupStatePartitionMetadataValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMetadataValue;
import dev.odradek.protocol.wire.Message;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of a share group. The {@code append} methods only add records to an operation,
 * and the state changes when the shard passes those to {@link #apply}.
 */
public final class ShareGroupStore {
  /** A member joins with epoch 0, so a group's epochs start above that. */
  private static final int FIRST_EPOCH = 1;

  final String groupId;
  private final Map<String, ShareGroupMember> members = new LinkedHashMap<>();
  private @Nullable ShareGroupMetadataValue group;
  private @Nullable ShareGroupTargetAssignmentMetadataValue targets;
  private @Nullable KnownPartitions partitions;
  private long memberBytes;
  private long partitionBytes;

  public ShareGroupStore(String groupId) {
    this.groupId = groupId;
  }

  /** Applies a record. After compaction a member's records can come in any order. */
  public void apply(ShareGroupRecord record) {
    switch (record.type()) {
      case GROUP_EPOCH -> group = (ShareGroupMetadataValue) record.state();
      case ASSIGNMENT_EPOCH -> targets = (ShareGroupTargetAssignmentMetadataValue) record.state();
      case PARTITIONS -> {
        partitions =
            record.state() instanceof ShareGroupStatePartitionMetadataValue stored
                ? KnownPartitions.of(stored)
                : null;
        partitionBytes = partitions().sizeBytes();
      }
      case MEMBER, MEMBER_TARGET, MEMBER_ASSIGNMENT -> applyToMember(record);
    }
  }

  private void applyToMember(ShareGroupRecord record) {
    ShareGroupMember member = members.get(record.memberId());
    memberBytes -= member == null ? 0 : member.sizeBytes();
    member = members.computeIfAbsent(record.memberId(), ShareGroupMember::new);
    if (record.type() == ShareGroupRecord.Type.MEMBER) {
      member.metadata = (ShareGroupMemberMetadataValue) record.state();
    } else if (record.type() == ShareGroupRecord.Type.MEMBER_TARGET) {
      member.target =
          record.state() instanceof ShareGroupTargetAssignmentMemberValue target
              ? PartitionId.allIn(
                  target.topicPartitions(), topic -> topic.topicId(), topic -> topic.partitions())
              : Set.of();
    } else {
      var current =
          record.state() instanceof ShareGroupCurrentMemberAssignmentValue stored
              ? stored
              : new ShareGroupCurrentMemberAssignmentValue();
      member.epoch = current.memberEpoch();
      member.previousEpoch = current.previousMemberEpoch();
      member.assigned =
          PartitionId.allIn(
              current.assignedPartitions(), topic -> topic.topicId(), topic -> topic.partitions());
    }
    if (member.isBlank()) {
      members.remove(member.id);
    } else {
      memberBytes += member.sizeBytes();
    }
  }

  public boolean exists() {
    return group != null;
  }

  public boolean isBlank() {
    return group == null && targets == null && partitions == null && members.isEmpty();
  }

  public boolean hasMembers() {
    return !members.isEmpty();
  }

  public long sizeBytes() {
    return memberBytes + partitionBytes;
  }

  /** Returns the ids of the topics for which the group may have delivery state. */
  public Set<Uuid> topicIds() {
    return Set.copyOf(partitions().topics().keySet());
  }

  Collection<ShareGroupMember> members() {
    return members.values();
  }

  @Nullable ShareGroupMember find(String memberId) {
    return members.get(memberId);
  }

  int groupEpoch() {
    return group == null ? FIRST_EPOCH : group.epoch();
  }

  long topicsHash() {
    return group == null ? 0 : group.metadataHash();
  }

  int assignmentEpoch() {
    return targets == null ? FIRST_EPOCH : targets.assignmentEpoch();
  }

  long assignmentTimestampMs() {
    return targets == null ? 0 : targets.assignmentTimestamp();
  }

  KnownPartitions partitions() {
    return partitions == null ? KnownPartitions.NONE : partitions;
  }

  void append(
      ShareGroupRecord.Type type,
      String memberId,
      @Nullable Message state,
      GroupOperation operation) {
    operation.append(new ShareGroupRecord(type, groupId, memberId, state));
  }

  void appendNextEpoch(long topicsHash, GroupOperation operation) {
    append(
        ShareGroupRecord.Type.GROUP_EPOCH,
        "",
        new ShareGroupMetadataValue().epoch(groupEpoch() + 1).metadataHash(topicsHash),
        operation);
  }

  void appendIfChanged(KnownPartitions next, GroupOperation operation) {
    if (!next.equals(partitions())) {
      append(ShareGroupRecord.Type.PARTITIONS, "", next.toStored(), operation);
    }
  }

  /**
   * Records that the group is about to get state for the topics. It creates a group that does not
   * exist.
   */
  public void addTopics(Collection<Topic> topics, GroupOperation operation) {
    if (!exists()) {
      append(
          ShareGroupRecord.Type.GROUP_EPOCH,
          "",
          new ShareGroupMetadataValue().epoch(FIRST_EPOCH),
          operation);
    }
    appendIfChanged(partitions().with(topics), operation);
  }

  public void removeTopics(Predicate<Uuid> isRemoved, GroupOperation operation) {
    appendIfChanged(partitions().without(isRemoved), operation);
  }

  public void markInitialized(Set<PartitionId> initialized, GroupOperation operation) {
    appendIfChanged(partitions().withInitialized(initialized), operation);
  }

  void removeMembers(List<ShareGroupMember> leaving, String action, GroupOperation operation) {
    if (!leaving.isEmpty()) {
      operation.recordRebalance(Rebalance.describeMember(leaving.get(0).id) + " " + action);
      appendNextEpoch(topicsHash(), operation);
      leaving.forEach(member -> appendTombstones(member, operation));
    }
  }

  public void appendTombstones(GroupOperation operation) {
    members().forEach(member -> appendTombstones(member, operation));
    Stream.of(
            ShareGroupRecord.Type.PARTITIONS,
            ShareGroupRecord.Type.ASSIGNMENT_EPOCH,
            ShareGroupRecord.Type.GROUP_EPOCH)
        .forEach(type -> append(type, "", null, operation));
  }

  private void appendTombstones(ShareGroupMember member, GroupOperation operation) {
    Stream.of(
            ShareGroupRecord.Type.MEMBER_ASSIGNMENT,
            ShareGroupRecord.Type.MEMBER_TARGET,
            ShareGroupRecord.Type.MEMBER)
        .forEach(type -> append(type, member.id, null, operation));
  }
}
