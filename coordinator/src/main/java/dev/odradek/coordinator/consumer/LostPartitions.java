package dev.odradek.coordinator.consumer;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupOperation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The partitions that members have lost, and may still hold records of.
 *
 * <p>A stock consumer can lose a partition and get it back between two polls. It then vouches, with
 * its new epoch, for records that the owner in between has processed too. It fetches the
 * partition's offset before it reads on, so until it has, its transactions may not commit that
 * offset. A consumer that seeks by itself fetches nothing, so the end of one refused transaction
 * clears the loss too. None of this is stored.
 */
final class LostPartitions {
  private static final int LOSS_BYTES = 130;
  private static final long MAX_RETENTION_MS = 3_600_000;
  private static final long NO_PRODUCER = -1;

  private record Key(String memberId, PartitionId partition) {}

  private record Loss(long untilMs, long rejectedProducerId) {}

  /** Most groups lose nothing, and have no map of their own. */
  private Map<Key, Loss> losses = Map.of();

  long sizeBytes() {
    return (long) losses.size() * LOSS_BYTES;
  }

  /** The losses count once the step's records so far have been stored. */
  void add(ConsumerGroupMember member, List<PartitionId> partitions, GroupOperation operation) {
    if (member.isClassic() || partitions.isEmpty()) {
      return;
    }
    // The rebalance timeout is the longest that the member may take between two polls.
    long untilMs =
        operation.nowMs() + Math.min(member.metadata.rebalanceTimeoutMs(), MAX_RETENTION_MS);
    operation.afterAppend(
        () -> {
          losses = losses.isEmpty() ? new HashMap<>() : losses;
          var loss = new Loss(operation.scheduleTimeoutCheck(untilMs), NO_PRODUCER);
          partitions.forEach(partition -> losses.put(new Key(member.id, partition), loss));
        });
  }

  /** Whether the member has got any of the partitions back, and may not yet vouch for it. */
  boolean rejectsCommit(
      ConsumerGroupMember member, Stream<PartitionId> partitions, long producerId) {
    if (losses.isEmpty()) {
      return false;
    }
    List<Key> regained =
        partitions
            .filter(each -> owns(member, each))
            .map(each -> new Key(member.id, each))
            .filter(losses::containsKey)
            .toList();
    regained.forEach(
        key -> losses.computeIfPresent(key, (same, loss) -> new Loss(loss.untilMs(), producerId)));
    return !regained.isEmpty();
  }

  private static boolean owns(ConsumerGroupMember member, PartitionId partition) {
    return member.assignment.hasOwnedSince(partition, member.assignment.epoch());
  }

  void clearFetched(ConsumerGroupMember member, Predicate<PartitionId> isFetched) {
    if (!losses.isEmpty()) {
      member
          .assignment
          .all()
          .filter(isFetched)
          .forEach(each -> losses.remove(new Key(member.id, each)));
    }
  }

  boolean hasRejected(long producerId) {
    return !losses.isEmpty()
        && losses.values().stream().anyMatch(loss -> loss.rejectedProducerId() == producerId);
  }

  void clearRejectionsOf(long producerId) {
    removeIf(loss -> loss.rejectedProducerId() == producerId);
  }

  void expire(GroupOperation operation) {
    removeIf(loss -> loss.untilMs() <= operation.nowMs());
    losses.values().forEach(loss -> operation.scheduleTimeoutCheck(loss.untilMs()));
  }

  private void removeIf(Predicate<Loss> condition) {
    if (!losses.isEmpty()) {
      losses.values().removeIf(condition);
    }
    losses = losses.isEmpty() ? Map.of() : losses;
  }
}
