package dev.odradek.coordinator.consumer;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicMemberMetadata;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One member. Only the {@link ConsumerGroupStore} changes what is stored of it. */
final class ConsumerGroupMember {
  /** For each partition in a target, and again for each that a member has. */
  static final int PARTITION_BYTES = 100;

  private static final int BASE_BYTES = 700;

  final String id;
  ConsumerMemberMetadata metadata = ConsumerMemberMetadata.BLANK;
  CurrentAssignment assignment = CurrentAssignment.NOTHING;
  Set<PartitionId> target = Set.of();

  /** The topics that its pattern may match. Null until this coordinator has heard from it. */
  @Nullable Predicate<String> mayDescribe;

  private long sessionDeadlineMs = GroupOperation.NEVER;

  /** By when it has to give up partitions or, if it is classic, to join or to sync. */
  private long rebalanceDeadlineMs = GroupOperation.NEVER;

  ConsumerGroupMember(String id) {
    this.id = id;
  }

  /** An estimate of its heap. */
  long sizeBytes() {
    long partitions =
        (long) target.size() + assignment.assigned().size() + assignment.pendingRevocation().size();
    return BASE_BYTES + HeapSizes.of(id) + metadata.sizeBytes() + partitions * PARTITION_BYTES;
  }

  boolean isClassic() {
    return metadata.classic() != null;
  }

  /** A classic member has a timeout of its own. */
  void renewSession(int groupTimeoutMs, GroupOperation operation) {
    ClassicMemberMetadata classic = metadata.classic();
    sessionDeadlineMs =
        operation.scheduleTimeoutCheck(
            operation.nowMs() + (classic == null ? groupTimeoutMs : classic.sessionTimeoutMs()));
  }

  /** It keeps the deadline of a duty that it already has. */
  void startRebalanceTimeout(GroupOperation operation) {
    rebalanceDeadlineMs =
        operation.scheduleTimeoutCheck(
            Math.min(rebalanceDeadlineMs, operation.nowMs() + metadata.rebalanceTimeoutMs()));
  }

  void cancelRebalanceTimeout() {
    rebalanceDeadlineMs = GroupOperation.NEVER;
  }

  long deadlineMs() {
    return Math.min(sessionDeadlineMs, rebalanceDeadlineMs);
  }
}
