package dev.odradek.coordinator.consumer;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.protocol.message.ConsumerGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ConsumerGroupCurrentMemberAssignmentValue.TopicPartitions;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Converts a consumer's {@link CurrentAssignment} to the value of its record, and back. */
final class CurrentAssignmentCodec {
  private static final byte STABLE = 0;
  private static final byte UNREVOKED_PARTITIONS = 1;
  private static final byte UNRELEASED_PARTITIONS = 2;

  private CurrentAssignmentCodec() {}

  static ConsumerGroupCurrentMemberAssignmentValue encode(
      CurrentAssignment<PartitionId> assignment) {
    return new ConsumerGroupCurrentMemberAssignmentValue()
        .memberEpoch(assignment.epoch())
        .previousMemberEpoch(assignment.previousEpoch())
        .state(
            assignment.isStable()
                ? STABLE
                : assignment.hasUnreleased() ? UNRELEASED_PARTITIONS : UNREVOKED_PARTITIONS)
        .assignedPartitions(write(assignment.assigned()))
        .partitionsPendingRevocation(write(assignment.pendingRevocation()));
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

  static CurrentAssignment<PartitionId> decode(ConsumerGroupCurrentMemberAssignmentValue stored) {
    return new CurrentAssignment<>(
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
