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
      Map.of("uniform", new Uniform(), "range", new Range(), "roundrobin", new RoundRobin());

  /**
   * A topic, and the places in the list of members of those that read it, rising. It has at least
   * one.
   */
  record Offer(Uuid topicId, int partitions, List<Integer> subscribers) {}

  /**
   * Returns what each member is to have.
   *
   * @param before what each had. It may name partitions that are gone, or that another has too
   */
  List<Set<PartitionId>> assign(List<Offer> offers, List<Set<PartitionId>> before);

  static List<Set<PartitionId>> nothingFor(int members) {
    return Stream.<Set<PartitionId>>generate(LinkedHashSet::new).limit(members).toList();
  }
}
