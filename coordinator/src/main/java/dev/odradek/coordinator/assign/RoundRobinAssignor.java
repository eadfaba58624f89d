package dev.odradek.coordinator.assign;

import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.Assignor.AssignableTopic;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Gives the partitions of all topics to the members in turn, skipping a member that does not
 * subscribe to the topic.
 */
final class RoundRobinAssignor implements Assignor {
  @Override
  public List<Set<PartitionId>> assign(
      List<AssignableTopic> topics, List<Set<PartitionId>> current) {
    List<Set<PartitionId>> target = Assignor.emptyAssignments(current.size());
    int member = -1;
    for (AssignableTopic topic : topics) {
      var subscribers = new TreeSet<>(topic.subscribers());
      for (int index = 0; index < topic.partitions(); index++) {
        member = requireNonNullElse(subscribers.higher(member), subscribers.first());
        target.get(member).add(new PartitionId(topic.topicId(), index));
      }
    }
    return target;
  }
}
