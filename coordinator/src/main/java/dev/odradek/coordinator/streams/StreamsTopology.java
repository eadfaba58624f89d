package dev.odradek.coordinator.streams;

import dev.odradek.coordinator.membership.HeapSizes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The topology that a group's first member sent. It is immutable. */
public final class StreamsTopology {
  private static final int SUBTOPOLOGY_BYTES = 500;

  /** The heap of a topic's entries here and in the {@link TaskLayout}, without its name. */
  private static final int TOPIC_BYTES = 250;

  private static final int ENTRY_BYTES = 100;
  private static final int INDEX_BYTES = 24;

  static final StreamsTopology EMPTY = new StreamsTopology(-1, List.of());

  final int epoch;
  private final SortedMap<String, Subtopology> byId = new TreeMap<>();
  private final Map<String, List<Subtopology>> readersByTopic = new HashMap<>();
  private final long sizeBytes;

  StreamsTopology(int epoch, List<Subtopology> subtopologies) {
    this.epoch = epoch;
    for (Subtopology each : subtopologies) {
      byId.put(each.id(), each);
      each.inputTopics()
          .forEach(
              topic -> readersByTopic.computeIfAbsent(topic, name -> new ArrayList<>(1)).add(each));
    }
    sizeBytes = subtopologies.stream().mapToLong(StreamsTopology::sizeOf).sum();
  }

  private static long sizeOf(Subtopology subtopology) {
    return SUBTOPOLOGY_BYTES
        + HeapSizes.of(subtopology.id())
        + subtopology.allTopics().mapToLong(name -> TOPIC_BYTES + HeapSizes.of(name)).sum()
        + subtopology.internalTopics().mapToLong(topic -> sizeOf(topic.configs())).sum()
        + subtopology.copartitionGroups().stream()
            .mapToLong(
                group ->
                    ENTRY_BYTES
                        + (long) INDEX_BYTES
                            * (group.sourceTopics().size() + group.repartitionSources().size()))
            .sum();
  }

  static long sizeOf(Map<String, String> texts) {
    return texts.entrySet().stream()
        .mapToLong(
            each -> ENTRY_BYTES + HeapSizes.of(each.getKey()) + HeapSizes.of(each.getValue()))
        .sum();
  }

  /** Returns an estimate of its heap. */
  public long sizeBytes() {
    return sizeBytes;
  }

  /** Returns the subtopologies in the order of their ids. */
  Collection<Subtopology> subtopologies() {
    return byId.values();
  }

  @Nullable Subtopology find(String subtopologyId) {
    return byId.get(subtopologyId);
  }

  List<Subtopology> readersOf(String topic) {
    return readersByTopic.getOrDefault(topic, List.of());
  }

  /** Returns the source and repartition topics, whose offsets the group commits. */
  public Set<String> inputTopics() {
    return Collections.unmodifiableSet(readersByTopic.keySet());
  }

  /** Returns every topic that it names, each once. */
  public Stream<String> allTopics() {
    return subtopologies().stream().flatMap(Subtopology::allTopics).distinct();
  }

  boolean isSameAs(StreamsTopology other) {
    return epoch == other.epoch && byId.equals(other.byId);
  }
}
