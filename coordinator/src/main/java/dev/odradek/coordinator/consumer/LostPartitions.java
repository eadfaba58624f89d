package dev.odradek.coordinator.consumer;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupOperation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Remembers the partitions that members have lost, to reject transactional offsets that would
 * process records twice. Kafka has no such check.
 *
 * <p>The Java consumer can lose a partition and get it back between two polls. It then sends, under
 * its new epoch, the offsets of records that the owner in between has processed too. A consumer
 * fetches a regained partition's offset before it reads on, so until that OffsetFetch its
 * transactions may not commit the partition. A consumer that seeks by itself fetches nothing, so
 * the end of one rejected transaction clears the loss too.
 *
 * <p>Nothing here is stored, so a new coordinator accepts such offsets.
 */
final class LostPartitions {
  private static final int LOSS_BYTES = 130;
  private static final long MAX_RETENTION_MS = 3_600_000;
  private static final long NO_PRODUCER = -1;

  private record Key(String memberId, PartitionId partition) {}

  private record Loss(long untilMs, long rejectedProducerId) {}

  /** The shared empty map while there are no losses, as in most groups. */
  private Map<Key, Loss> losses = Map.of();

  long sizeBytes() {
    return (long) losses.size() * LOSS_BYTES;
  }

  /**
   * Notes that the member loses the partitions, once the operation's records so far are appended.
   */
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

  /**
   * Returns true if the member has regained one of the partitions and that loss is not cleared. The
   * producer is remembered, so that the end of its transaction clears the loss.
   */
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
