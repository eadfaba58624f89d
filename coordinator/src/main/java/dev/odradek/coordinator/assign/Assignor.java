package dev.odradek.coordinator.assign;

import dev.odradek.protocol.Uuid;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A server-side assignor (KIP-848). It gives every partition to exactly one subscriber of its
 * topic. Members are identified by their index in the list of assignments.
 */
public interface Assignor {
  /** The assignors, by their names in {@code group.remote.assignor}. */
  Map<String, Assignor> BY_NAME =
      Map.of(
          "uniform",
          new UniformAssignor(),
          "range",
          new RangeAssignor(),
          "roundrobin",
          new RoundRobinAssignor());

  /**
   * A topic to assign.
   *
   * @param subscribers the indexes of the members that subscribe to it, ascending. There is at
   *     least one
   */
  record AssignableTopic(Uuid topicId, int partitions, List<Integer> subscribers) {}

  /**
   * Returns each member's new target assignment.
   *
   * @param current each member's target so far. It may name partitions that do not exist any more,
   *     or that another member has too
   */
  List<Set<PartitionId>> assign(List<AssignableTopic> topics, List<Set<PartitionId>> current);

  static List<Set<PartitionId>> emptyAssignments(int members) {
    return Stream.<Set<PartitionId>>generate(LinkedHashSet::new).limit(members).toList();
  }
}
