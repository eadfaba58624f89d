package dev.odradek.coordinator.assign;

import dev.odradek.coordinator.assign.Assignor.AssignableTopic;
import java.util.List;
import java.util.Set;

/**
 * Gives each subscriber a consecutive range of each topic. Topics with the same size and
 * subscribers are split alike, so a consumer can join them partition by partition.
 */
final class RangeAssignor implements Assignor {
  @Override
  public List<Set<PartitionId>> assign(
      List<AssignableTopic> topics, List<Set<PartitionId>> current) {
    List<Set<PartitionId>> target = Assignor.emptyAssignments(current.size());
    for (AssignableTopic topic : topics) {
      int subscribersLeft = topic.subscribers().size();
      int next = 0;
      for (int member : topic.subscribers()) {
        int end = next + (topic.partitions() - next + subscribersLeft - 1) / subscribersLeft;
        while (next < end) {
          target.get(member).add(new PartitionId(topic.topicId(), next++));
        }
        subscribersLeft--;
      }
    }
    return target;
  }
}
