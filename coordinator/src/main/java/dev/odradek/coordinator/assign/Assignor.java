package dev.odradek.coordinator.assign;

import dev.odradek.protocol.Uuid;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Gives every partition to exactly one of its topic's subscribers. */
public interface Assignor {
  /** By the names of {@code group.remote.assignor}. */
  Map<String, Assignor> BY_NAME =
      Map.of(
          "uniform",
          new UniformAssignor(),
          "range",
          new RangeAssignor(),
          "roundrobin",
          new RoundRobinAssignor());

  /**
   * A topic, and the places in the list of members of those that read it, rising. It has at least
   * one.
   */
  record AssignableTopic(Uuid topicId, int partitions, List<Integer> subscribers) {}

  /**
   * Returns what each member is to have.
   *
   * @param current what each had. It may name partitions that are gone, or that another has too
   */
  List<Set<PartitionId>> assign(List<AssignableTopic> topics, List<Set<PartitionId>> current);

  static List<Set<PartitionId>> emptyAssignments(int members) {
    return Stream.<Set<PartitionId>>generate(LinkedHashSet::new).limit(members).toList();
  }
}
