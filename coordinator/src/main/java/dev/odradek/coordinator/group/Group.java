package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.coordinator.membership.GroupContext;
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

/**
 * One group of any type: its committed offsets and its members. This class has the rules that
 * involve both: who may commit offsets, and when offsets and the group are deleted.
 */
public final class Group {
  /**
   * The heap of a group with no member and no offset, including its entries in the shard's maps.
   */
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

  /**
   * Applies a record. Stored state changes only here, whether the record is new or is being loaded.
   */
  public void apply(GroupRecord record) {
    if (record instanceof GroupRecord.Offset offset) {
      offsets.apply(offset);
    } else {
      protocols.apply(record);
    }
  }

  /** Starts what is not stored, once all records have been applied. */
  public void onLoaded(GroupOperation operation) {
    if (!offsets.isEmpty()) {
      protocols.create();
    }
    members().onLoaded(operation);
  }

  /**
   * Returns true if the group exists as clients see it: from its first join or commit until it is
   * deleted or expires.
   */
  public boolean exists() {
    return !offsets.isEmpty() || members().exists();
  }

  /**
   * Returns true if the group holds nothing at all. During a load it can hold state without
   * existing yet, because a member's records can come before its group's.
   */
  public boolean isBlank() {
    return !exists() && protocols.isBlank();
  }

  /** Returns an estimate of the heap that the group keeps until it expires or is deleted. */
  public long retainedBytes() {
    return BASE_BYTES + HeapSizes.of(id) + offsets.committedBytes() + members().retainedBytes();
  }

  /** Returns an estimate of the heap that its members and pending offsets take. */
  public long activeBytes() {
    return members().sizeBytes() + offsets.pendingBytes();
  }

  public void endTransaction(long producerId, boolean isCommitted) {
    offsets.endTransaction(producerId, isCommitted);
    members().onTransactionEnd(producerId);
  }

  /** Returns the last rebalance that this coordinator saw begin. It is not stored. */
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

  /**
   * Returns the group as a share group, which may not exist yet, or null if it has another type.
   */
  public @Nullable ShareGroup asShareGroup() {
    return members() instanceof ShareGroup share ? share : exists() ? null : protocols.share();
  }

  public GroupType members() {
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
      if (!members().exists()) {
        operation.afterAppend(protocols::create);
      }
    }
    return error;
  }

  private ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    if (!members().takesOffsets()) {
      return GROUP_ID_NOT_FOUND;
    }
    // A commit without a generation is accepted if the group is empty. In a transaction it
    // needs no member at all, because a producer from before KIP-447 cannot name one.
    if (sender.generationOrEpoch() < 0
        && (members().isEmpty() || (operation.txnProducer() != null && sender.isAnonymous()))) {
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
    if (!members().isEmpty()) {
      return NON_EMPTY_GROUP;
    }
    offsets.deleteIf((partition, commit) -> true, operation);
    members().appendTombstones(operation);
    return NONE;
  }

  /**
   * OffsetDelete: deletes the partitions' offsets. Those of subscribed topics stay, and are added
   * to {@code kept}.
   */
  public ErrorCode deleteOffsets(
      Set<TopicPartition> partitions, Set<TopicPartition> kept, GroupOperation operation) {
    if (!exists() || !members().takesOffsets()) {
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
   * Deletes the offsets whose retention has passed, and then the group if it has no offsets or
   * members.
   */
  public void expireOffsets(GroupOperation operation) {
    Predicate<String> isSubscribed = members().subscribedTopics();
    if (isSubscribed == null || !members().allowsOffsetExpiry()) {
      return;
    }
    boolean isAnyLeft =
        offsets.expire(isSubscribed, members().emptySinceMs(), offsetRetentionMs, operation);
    if (!isAnyLeft && members().isEmpty()) {
      members().appendTombstones(operation);
    }
  }
}
