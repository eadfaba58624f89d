package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupMembership;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.OffsetCommitValue;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One group: what its members may do to its offsets, and when it ends. */
public final class Group {
  /** A group that has no member and no offset, with its entries in the shard's maps. */
  private static final int BASE_BYTES = 1300;

  private final String id;
  private final GroupProtocols protocols;
  private final GroupOffsets offsets;
  private final long offsetRetentionMs;
  private @Nullable Rebalance lastRebalance;

  public Group(String id, GroupContext groupContext) {
    this.id = id;
    offsets = new GroupOffsets(id, groupContext.cluster());
    offsetRetentionMs = groupContext.config().offsetRetentionMs();
    protocols = new GroupProtocols(id, groupContext);
  }

  /** What is durable changes only here, whether the record is new or is being loaded. */
  public void apply(GroupRecord record) {
    if (record instanceof GroupRecord.Offset offset) {
      offsets.apply(offset);
    } else {
      protocols.apply(record);
    }
  }

  /** Whether there is anything to tell this group from one that was never used. */
  public boolean exists() {
    return !offsets.isEmpty() || members().exists();
  }

  /** Whether it holds nothing at all. In a load, a member's records can come before its group's. */
  public boolean isBlank() {
    return !exists() && protocols.isBlank();
  }

  /** An estimate of the heap that it keeps until it expires or is deleted. */
  public long retainedBytes() {
    return BASE_BYTES + HeapSizes.of(id) + offsets.committedBytes();
  }

  /** An estimate of the heap that its members and open transactions take. */
  public long activeBytes() {
    return members().sizeBytes() + offsets.pendingBytes();
  }

  public void endTransaction(long producerId, boolean isCommitted) {
    offsets.endTransaction(producerId, isCommitted);
    members().onTransactionEnd(producerId);
  }

  /** It is not stored, so a new coordinator knows of none. */
  public @Nullable Rebalance lastRebalance() {
    return lastRebalance;
  }

  public void setLastRebalance(Rebalance rebalance) {
    lastRebalance = rebalance;
  }

  public GroupOffsets offsets() {
    return offsets;
  }

  public GroupProtocols protocols() {
    return protocols;
  }

  public GroupMembership members() {
    return protocols.active();
  }

  public ErrorCode commitOffsets(
      MemberIdAndEpoch sender,
      Map<TopicPartition, OffsetCommitValue> commits,
      GroupOperation operation) {
    ErrorCode error = validateOffsetCommit(sender, commits.keySet(), operation);
    if (error == NONE && !offsets.hasRoomFor(commits, operation)) {
      return POLICY_VIOLATION;
    }
    if (error == NONE) {
      commits.forEach(
          (partition, commit) -> operation.append(new GroupRecord.Offset(id, partition, commit)));
    }
    return error;
  }

  private ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    // A producer from before KIP-447 cannot say which member it works for.
    if (sender.generationOrEpoch() < 0
        && (!members().hasMembers() || (operation.txnProducer() != null && sender.isAnonymous()))) {
      return NONE;
    }
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    return sender.isAnonymous()
        ? UNKNOWN_MEMBER_ID
        : members().validateOffsetCommit(sender, partitions, operation);
  }

  public ErrorCode delete(GroupOperation operation) {
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    if (members().hasMembers()) {
      return NON_EMPTY_GROUP;
    }
    offsets.deleteIf((partition, commit) -> true, operation);
    members().appendTombstones(operation);
    return NONE;
  }

  /**
   * Removes the offsets, but for those whose topics are consumed, which it adds to {@code kept}.
   */
  public ErrorCode deleteOffsets(
      Set<TopicPartition> partitions, Set<TopicPartition> kept, GroupOperation operation) {
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    Predicate<String> isSubscribed = members().subscribedTopics();
    if (isSubscribed == null) {
      return NON_EMPTY_GROUP;
    }
    partitions.stream()
        .filter(partition -> isSubscribed.test(partition.topic()))
        .forEach(kept::add);
    offsets.deleteIf(
        (partition, commit) -> partitions.contains(partition) && !kept.contains(partition),
        operation);
    return NONE;
  }

  /**
   * Removes the offsets that have been kept long enough, and the group if nothing is left of it.
   */
  public void expireOffsets(GroupOperation operation) {
    Predicate<String> isSubscribed = members().subscribedTopics();
    if (isSubscribed == null || !members().allowsOffsetExpiry()) {
      return;
    }
    boolean isAnyLeft =
        offsets.expire(isSubscribed, members().emptySinceMs(), offsetRetentionMs, operation);
    if (!isAnyLeft && !members().hasMembers()) {
      members().appendTombstones(operation);
    }
  }
}
