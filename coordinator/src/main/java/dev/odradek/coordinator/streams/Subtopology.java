package dev.odradek.coordinator.streams;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A part of a topology that is connected to the others only through repartition topics.
 *
 * @param copartitionGroups sets of topics that are joined, and so need the same partition count
 */
record Subtopology(
    String id,
    List<String> sourceTopics,
    List<InternalTopic> repartitionSources,
    List<String> repartitionSinks,
    List<InternalTopic> changelogs,
    List<CopartitionGroup> copartitionGroups) {

  /**
   * A topic that the broker creates for the application.
   *
   * @param partitions 0 if it follows from the source topics
   * @param replicationFactor 0 for the broker's default
   */
  record InternalTopic(
      String name, int partitions, short replicationFactor, Map<String, String> configs) {}

  /** Indexes into the subtopology's source topics and its repartition sources. */
  record CopartitionGroup(List<Short> sourceTopics, List<Short> repartitionSources) {}

  /** Returns the topics that its tasks consume. */
  Stream<String> inputTopics() {
    return Stream.concat(
        sourceTopics.stream(), repartitionSources.stream().map(InternalTopic::name));
  }

  Stream<InternalTopic> internalTopics() {
    return Stream.concat(repartitionSources.stream(), changelogs.stream());
  }

  Stream<String> allTopics() {
    return Stream.of(
            inputTopics(), repartitionSinks.stream(), changelogs.stream().map(InternalTopic::name))
        .flatMap(names -> names);
  }

  boolean isStateful() {
    return !changelogs.isEmpty();
  }
}
