package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.protocol.message.ConsumerGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ConsumerGroupCurrentMemberAssignmentValue.TopicPartitions;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that one member has, each with the epoch at which it got it (KIP-1251).
 *
 * <p>A member first gives up what its target lacks, at its old epoch. Only then does it rise to the
 * target's epoch, and get each new partition as its last owner lets go.
 *
 * @param pendingRevocation those that it has been told to give up, and that are still its own
 * @param hasUnreleased whether some of its target is still another's
 */
record CurrentAssignment(
    int epoch,
    int previousEpoch,
    Map<PartitionId, Integer> assigned,
    Map<PartitionId, Integer> pendingRevocation,
    boolean hasUnreleased) {
  static final CurrentAssignment NOTHING = new CurrentAssignment(0, -1, Map.of(), Map.of(), false);

  private static final byte STABLE = 0;
  private static final byte UNREVOKED_PARTITIONS = 1;
  private static final byte UNRELEASED_PARTITIONS = 2;

  /** With all of the partitions at the one epoch. */
  static CurrentAssignment of(int epoch, Set<PartitionId> partitions) {
    Map<PartitionId, Integer> assigned = new LinkedHashMap<>();
    partitions.forEach(partition -> assigned.put(partition, Math.max(0, epoch)));
    return new CurrentAssignment(epoch, -1, assigned, Map.of(), false);
  }

  /**
   * The next state. {@code owned} is what the member says that it has, or null if it does not say.
   */
  CurrentAssignment reconcile(
      Set<PartitionId> target,
      int targetEpoch,
      @Nullable Set<PartitionId> owned,
      Predicate<PartitionId> isFree) {
    if (mayOwnAny(pendingRevocation, owned)
        || (epoch == targetEpoch && isStable() && assigned.keySet().equals(target))) {
      return this;
    }
    Map<PartitionId, Integer> kept = new LinkedHashMap<>();
    Map<PartitionId, Integer> lost = new LinkedHashMap<>();
    assigned.forEach(
        (partition, since) -> (target.contains(partition) ? kept : lost).put(partition, since));
    if (mayOwnAny(lost, owned)) {
      return new CurrentAssignment(epoch, previousEpoch, kept, lost, false);
    }
    target.stream().filter(isFree).forEach(partition -> kept.putIfAbsent(partition, targetEpoch));
    return new CurrentAssignment(
        targetEpoch,
        epoch == targetEpoch ? previousEpoch : epoch,
        kept,
        Map.of(),
        kept.size() < target.size());
  }

  private static boolean mayOwnAny(
      Map<PartitionId, Integer> partitions, @Nullable Set<PartitionId> owned) {
    return !partitions.isEmpty()
        && (owned == null || owned.stream().anyMatch(partitions::containsKey));
  }

  boolean isStable() {
    return pendingRevocation.isEmpty() && !hasUnreleased;
  }

  /**
   * The epoch before is allowed to a member that missed an answer, if it claims nothing more than
   * it has.
   */
  boolean acceptsEpoch(int claimedEpoch, @Nullable Set<PartitionId> owned) {
    return claimedEpoch == epoch
        || (claimedEpoch == previousEpoch && owned != null && assigned.keySet().containsAll(owned));
  }

  /** Whether it has had the partition ever since that epoch. */
  boolean hasOwnedSince(PartitionId partition, int sinceEpoch) {
    return assigned.getOrDefault(
            partition, pendingRevocation.getOrDefault(partition, Integer.MAX_VALUE))
        <= sinceEpoch;
  }

  Stream<PartitionId> all() {
    return Stream.concat(assigned.keySet().stream(), pendingRevocation.keySet().stream());
  }

  ConsumerGroupCurrentMemberAssignmentValue toStored() {
    return new ConsumerGroupCurrentMemberAssignmentValue()
        .memberEpoch(epoch)
        .previousMemberEpoch(previousEpoch)
        .state(isStable() ? STABLE : hasUnreleased ? UNRELEASED_PARTITIONS : UNREVOKED_PARTITIONS)
        .assignedPartitions(write(assigned))
        .partitionsPendingRevocation(write(pendingRevocation));
  }

  private static List<TopicPartitions> write(Map<PartitionId, Integer> partitions) {
    return PartitionId.byTopic(
        partitions.keySet(),
        (topicId, indexes) ->
            new TopicPartitions()
                .topicId(topicId)
                .partitions(indexes)
                .assignmentEpochs(
                    indexes.stream()
                        .map(index -> partitions.get(new PartitionId(topicId, index)))
                        .toList()));
  }

  static CurrentAssignment of(ConsumerGroupCurrentMemberAssignmentValue stored) {
    return new CurrentAssignment(
        stored.memberEpoch(),
        stored.previousMemberEpoch(),
        read(stored.assignedPartitions()),
        read(stored.partitionsPendingRevocation()),
        stored.state() == UNRELEASED_PARTITIONS);
  }

  private static Map<PartitionId, Integer> read(List<TopicPartitions> topics) {
    Map<PartitionId, Integer> partitions = new LinkedHashMap<>();
    for (TopicPartitions topic : topics) {
      Iterator<Integer> epochs = requireNonNull(topic.assignmentEpochs()).iterator();
      topic
          .partitions()
          .forEach(index -> partitions.put(new PartitionId(topic.topicId(), index), epochs.next()));
    }
    return partitions;
  }
}
