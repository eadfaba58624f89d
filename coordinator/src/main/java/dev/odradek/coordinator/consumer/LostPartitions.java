package dev.odradek.coordinator.consumer;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Step;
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
  private static final long LONGEST_MS = 3_600_000;
  private static final long NO_PRODUCER = -1;

  private record Key(String memberId, PartitionId partition) {}

  private record Loss(long untilMs, long refusedProducerId) {}

  /** Most groups lose nothing, and have no map of their own. */
  private Map<Key, Loss> losses = Map.of();

  long sizeBytes() {
    return (long) losses.size() * LOSS_BYTES;
  }

  /** The losses count once the step's records so far have been stored. */
  void note(Subscriber member, List<PartitionId> partitions, Step step) {
    if (member.isClassic() || partitions.isEmpty()) {
      return;
    }
    // The rebalance timeout is the longest that the member may take between two polls.
    long untilMs = step.nowMs() + Math.min(member.profile.rebalanceTimeoutMs(), LONGEST_MS);
    step.then(
        () -> {
          losses = losses.isEmpty() ? new HashMap<>() : losses;
          var loss = new Loss(step.wakeAt(untilMs), NO_PRODUCER);
          partitions.forEach(partition -> losses.put(new Key(member.id, partition), loss));
        });
  }

  /** Whether the member has got any of the partitions back, and may not yet vouch for it. */
  boolean refuses(Subscriber member, Stream<PartitionId> partitions, long producerId) {
    if (losses.isEmpty()) {
      return false;
    }
    List<Key> regained =
        partitions
            .filter(each -> has(member, each))
            .map(each -> new Key(member.id, each))
            .filter(losses::containsKey)
            .toList();
    regained.forEach(
        key -> losses.computeIfPresent(key, (same, loss) -> new Loss(loss.untilMs(), producerId)));
    return !regained.isEmpty();
  }

  private static boolean has(Subscriber member, PartitionId partition) {
    return member.holding.hasHad(partition, member.holding.epoch());
  }

  void forgetRegained(Subscriber member, Predicate<PartitionId> isFetched) {
    if (!losses.isEmpty()) {
      member
          .holding
          .all()
          .filter(isFetched)
          .forEach(each -> losses.remove(new Key(member.id, each)));
    }
  }

  boolean hasRefused(long producerId) {
    return !losses.isEmpty()
        && losses.values().stream().anyMatch(loss -> loss.refusedProducerId() == producerId);
  }

  void forgetRefusalsOf(long producerId) {
    forget(loss -> loss.refusedProducerId() == producerId);
  }

  void expire(Step step) {
    forget(loss -> loss.untilMs() <= step.nowMs());
    losses.values().forEach(loss -> step.wakeAt(loss.untilMs()));
  }

  private void forget(Predicate<Loss> condition) {
    if (!losses.isEmpty()) {
      losses.values().removeIf(condition);
    }
    losses = losses.isEmpty() ? Map.of() : losses;
  }
}
