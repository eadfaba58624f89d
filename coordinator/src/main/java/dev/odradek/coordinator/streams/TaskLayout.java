package dev.odradek.coordinator.streams;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.streams.Subtopology.InternalTopic;
import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse.Status;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A topology applied to the topics that exist: its tasks, or why it has none. Kafka's counterpart
 * is {@code ConfiguredTopology}.
 *
 * @param taskCounts by subtopology id, and empty unless the layout is ready
 * @param partitionCounts by topic, and empty unless the layout is ready
 * @param problem why the application cannot run, or null if it is ready
 * @param missingTopics the internal topics to create, if nothing else is wrong
 */
record TaskLayout(
    Map<String, Integer> taskCounts,
    Map<String, Integer> partitionCounts,
    @Nullable Status problem,
    List<TopicSpec> missingTopics) {

  /** This bounds the assignor's run under the shard's lock, and the size of a member's records. */
  static final int MAX_TASKS = 20_000;

  static TaskLayout of(StreamsTopology topology, ClusterSnapshot cluster) {
    List<String> missingSources =
        topology.subtopologies().stream()
            .flatMap(each -> each.sourceTopics().stream())
            .filter(name -> cluster.topic(name) == null)
            .distinct()
            .sorted()
            .toList();
    if (!missingSources.isEmpty()) {
      return notReady(
          StreamsStatus.MISSING_SOURCE_TOPICS,
          "These source topics do not exist: " + StreamsStatus.listOf(missingSources) + ".",
          List.of());
    }
    ToIntFunction<String> countOf =
        name -> {
          Topic topic = cluster.topic(name);
          return topic == null ? 0 : topic.partitions().size();
        };
    Map<String, Integer> counts = PartitionCounts.propagate(topology, countOf);
    PartitionCounts.keepExisting(topology, countOf, counts);
    for (Subtopology subtopology : topology.subtopologies()) {
      String conflict = PartitionCounts.copartition(subtopology, counts);
      if (conflict != null) {
        return incorrectlyPartitioned(conflict);
      }
    }
    Map<String, Integer> taskCounts = new TreeMap<>();
    for (Subtopology each : topology.subtopologies()) {
      taskCounts.put(
          each.id(),
          each.inputTopics().mapToInt(name -> counts.getOrDefault(name, 0)).max().orElse(0));
    }
    long tasks = taskCounts.values().stream().mapToLong(count -> count).sum();
    if (tasks > MAX_TASKS) {
      return incorrectlyPartitioned(
          "The topology has %d tasks, and the most is %d. Use fewer partitions, or split the application."
              .formatted(tasks, MAX_TASKS));
    }
    for (Subtopology each : topology.subtopologies()) {
      each.changelogs()
          .forEach(
              topic ->
                  counts.merge(topic.name(), requireNonNull(taskCounts.get(each.id())), Math::max));
    }
    return new TaskLayout(taskCounts, counts, null, List.of())
        .checkInternalTopics(topology, cluster);
  }

  private TaskLayout checkInternalTopics(StreamsTopology topology, ClusterSnapshot cluster) {
    Map<String, TopicSpec> missing = new TreeMap<>();
    for (InternalTopic wanted :
        topology.subtopologies().stream().flatMap(Subtopology::internalTopics).toList()) {
      String name = wanted.name();
      int count = partitionCounts.getOrDefault(name, 0);
      Topic existing = cluster.topic(name);
      if (existing == null) {
        int replicas =
            wanted.replicationFactor() == 0 ? TopicSpec.DEFAULT : wanted.replicationFactor();
        missing.put(name, new TopicSpec(name, count, replicas, Map.of(), wanted.configs()));
      } else if (existing.partitions().size() != count) {
        return incorrectlyPartitioned(
            "The internal topic %s has %d partitions, and needs %d. Reset the application, which deletes its internal topics."
                .formatted(name, existing.partitions().size(), count));
      }
    }
    return missing.isEmpty()
        ? this
        : notReady(
            StreamsStatus.MISSING_INTERNAL_TOPICS,
            "These internal topics do not exist: " + StreamsStatus.listOf(missing.keySet()) + ".",
            List.copyOf(missing.values()));
  }

  private static TaskLayout incorrectlyPartitioned(String detail) {
    return notReady(StreamsStatus.INCORRECTLY_PARTITIONED_TOPICS, detail, List.of());
  }

  private static TaskLayout notReady(StreamsStatus status, String detail, List<TopicSpec> missing) {
    return new TaskLayout(Map.of(), Map.of(), status.withDetail(detail), missing);
  }

  boolean isReady() {
    return problem == null;
  }

  boolean has(Task task) {
    return task.partition() >= 0
        && task.partition() < taskCounts.getOrDefault(task.subtopologyId(), 0);
  }

  Stream<Task> tasksOf(Subtopology subtopology) {
    return IntStream.range(0, taskCounts.getOrDefault(subtopology.id(), 0))
        .mapToObj(partition -> new Task(subtopology.id(), partition));
  }

  /**
   * Returns what the task consumes. A topic that is narrower than its subtopology may add nothing.
   */
  Stream<TopicPartition> partitionsOf(Task task, StreamsTopology topology) {
    return Stream.ofNullable(topology.find(task.subtopologyId()))
        .flatMap(Subtopology::inputTopics)
        .filter(topic -> task.partition() < partitionCounts.getOrDefault(topic, 0))
        .map(topic -> new TopicPartition(topic, task.partition()));
  }

  /** Returns a hash of the partition counts that is the same on every broker. */
  long hash() {
    long hash = 0;
    for (int count : new TreeMap<>(partitionCounts).values()) {
      hash = hash * 1_000_003 + count;
    }
    return hash;
  }
}
