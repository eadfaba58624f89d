package dev.odradek.coordinator.streams;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.streams.Subtopology.CopartitionGroup;
import dev.odradek.coordinator.streams.Subtopology.InternalTopic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Derives the partition counts of a topology's internal topics from those of its source topics. */
final class PartitionCounts {
  private PartitionCounts() {}

  /**
   * Returns the counts of the source and repartition topics. A repartition topic that names none
   * gets that of the widest subtopology that writes it, and is left out if nothing leads to it.
   */
  static Map<String, Integer> propagate(
      StreamsTopology topology, ToIntFunction<String> countOfSource) {
    Map<String, Integer> counts = new HashMap<>();
    for (Subtopology subtopology : topology.subtopologies()) {
      subtopology
          .sourceTopics()
          .forEach(topic -> counts.put(topic, countOfSource.applyAsInt(topic)));
      subtopology.repartitionSources().stream()
          .filter(topic -> topic.partitions() > 0)
          .forEach(topic -> counts.putIfAbsent(topic.name(), topic.partitions()));
    }
    // The widest topics go first, so the first count that reaches a subtopology is its width.
    List<String> widestFirst = new ArrayList<>(counts.keySet());
    widestFirst.sort(
        Comparator.comparing((String topic) -> requireNonNull(counts.get(topic))).reversed());
    Deque<String> next = new ArrayDeque<>(widestFirst);
    Set<String> reached = new HashSet<>();
    while (!next.isEmpty()) {
      String topic = next.pop();
      for (Subtopology reader : topology.readersOf(topic)) {
        if (reached.add(reader.id())) {
          for (String sink : reader.repartitionSinks()) {
            if (counts.putIfAbsent(sink, counts.get(topic)) == null) {
              next.push(sink);
            }
          }
        }
      }
    }
    return counts;
  }

  /**
   * Lets a repartition topic that names no count keep the one that it has, if a source topic has or
   * a repartition topic names that count. A foreign-key join is a cycle of subtopologies, after
   * which the classic client and Kafka's broker each derive a count that depends on their order.
   *
   * @param countOf returns 0 for a topic that does not exist
   */
  static void keepExisting(
      StreamsTopology topology, ToIntFunction<String> countOf, Map<String, Integer> counts) {
    Set<Integer> derivable = Set.copyOf(counts.values());
    for (Subtopology subtopology : topology.subtopologies()) {
      for (InternalTopic topic : subtopology.repartitionSources()) {
        int existing = countOf.applyAsInt(topic.name());
        if (topic.partitions() == 0 && derivable.contains(existing)) {
          counts.put(topic.name(), existing);
        }
      }
    }
  }

  /**
   * Gives the repartition topics of each copartition group one count: that of its source topics and
   * of those that name one, or else the highest. Returns why that is impossible, or null.
   */
  static @Nullable String copartition(Subtopology subtopology, Map<String, Integer> counts) {
    for (CopartitionGroup group : subtopology.copartitionGroups()) {
      Map<String, Integer> fixed = new TreeMap<>();
      Map<String, Integer> free = new HashMap<>();
      for (short index : group.sourceTopics()) {
        String name = subtopology.sourceTopics().get(index);
        fixed.put(name, counts.get(name));
      }
      for (short index : group.repartitionSources()) {
        InternalTopic topic = subtopology.repartitionSources().get(index);
        (topic.partitions() > 0 ? fixed : free).put(topic.name(), counts.get(topic.name()));
      }
      if (Set.copyOf(fixed.values()).size() > 1) {
        return "Topics that are joined need the same number of partitions, and these differ: "
            + StreamsStatus.listOf(fixed.entrySet())
            + ".";
      }
      (fixed.isEmpty() ? free : fixed)
          .values().stream()
              .max(Integer::compare)
              .ifPresent(count -> free.keySet().forEach(name -> counts.put(name, count)));
    }
    return null;
  }
}
