package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;

import dev.odradek.coordinator.membership.Claim;
import dev.odradek.coordinator.membership.Membership;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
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
  private static final int OWN_BYTES = 1300;

  private final String id;
  private final Protocols protocols;
  private final Offsets offsets;
  private final long offsetRetentionMs;
  private @Nullable Rebalance lastRebalance;

  public Group(String id, Surroundings surroundings) {
    this.id = id;
    offsets = new Offsets(id, surroundings.cluster());
    offsetRetentionMs = surroundings.settings().offsetRetentionMs();
    protocols = new Protocols(id, surroundings);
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
  public long lastingBytes() {
    return OWN_BYTES + Sizes.of(id) + offsets.committedBytes();
  }

  /** An estimate of the heap that its members and open transactions take. */
  public long activeBytes() {
    return members().sizeBytes() + offsets.pendingBytes();
  }

  public void endTransaction(long producerId, boolean isCommitted) {
    offsets.endTransaction(producerId, isCommitted);
    members().noteEndOf(producerId);
  }

  /** It is not stored, so a new coordinator knows of none. */
  public @Nullable Rebalance lastRebalance() {
    return lastRebalance;
  }

  public void noteRebalance(Rebalance rebalance) {
    lastRebalance = rebalance;
  }

  public Offsets offsets() {
    return offsets;
  }

  public Protocols protocols() {
    return protocols;
  }

  public Membership members() {
    return protocols.inUse();
  }

  public ErrorCode commit(Claim claim, Map<TopicPartition, OffsetCommitValue> commits, Step step) {
    ErrorCode error = checkCommitter(claim, commits.keySet(), step);
    if (error == NONE && !offsets.hasRoomFor(commits, step)) {
      return POLICY_VIOLATION;
    }
    if (error == NONE) {
      commits.forEach(
          (partition, commit) -> step.store(new GroupRecord.Offset(id, partition, commit)));
    }
    return error;
  }

  private ErrorCode checkCommitter(Claim claim, Set<TopicPartition> partitions, Step step) {
    // A producer from before KIP-447 cannot say which member it works for.
    if (claim.generation() < 0
        && (!members().hasMembers() || (step.sponsor() != null && claim.isAnonymous()))) {
      return NONE;
    }
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    return claim.isAnonymous()
        ? UNKNOWN_MEMBER_ID
        : members().checkCommitter(claim, partitions, step);
  }

  public ErrorCode delete(Step step) {
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    if (members().hasMembers()) {
      return NON_EMPTY_GROUP;
    }
    offsets.remove((partition, commit) -> true, step);
    members().erase(step);
    return NONE;
  }

  /**
   * Removes the offsets, but for those whose topics are consumed, which it adds to {@code kept}.
   */
  public ErrorCode deleteOffsets(
      Set<TopicPartition> partitions, Set<TopicPartition> kept, Step step) {
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    Predicate<String> isConsumed = members().consumedTopics();
    if (isConsumed == null) {
      return NON_EMPTY_GROUP;
    }
    partitions.stream().filter(partition -> isConsumed.test(partition.topic())).forEach(kept::add);
    offsets.remove(
        (partition, commit) -> partitions.contains(partition) && !kept.contains(partition), step);
    return NONE;
  }

  /**
   * Removes the offsets that have been kept long enough, and the group if nothing is left of it.
   */
  public void expireOffsets(Step step) {
    Predicate<String> isConsumed = members().consumedTopics();
    if (isConsumed == null || !members().isAtRest()) {
      return;
    }
    boolean isAnyLeft =
        offsets.expire(isConsumed, members().emptySinceMs(), offsetRetentionMs, step);
    if (!isAnyLeft && !members().hasMembers()) {
      members().erase(step);
    }
  }
}
