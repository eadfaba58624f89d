package dev.odradek.metadata.admin;

import java.util.List;
import java.util.Map;

/**
 * One topic's part of a CreateTopics request.
 *
 * @param assignment the replicas of each partition, or empty to let the broker place them
 */
public record TopicSpec(
    String name,
    int partitions,
    int replicationFactor,
    Map<Integer, List<Integer>> assignment,
    Map<String, String> configs) {
  /** As a partition count or replication factor, selects the broker's default. */
  public static final int DEFAULT = -1;

  public static TopicSpec withDefaults(String name) {
    return new TopicSpec(name, DEFAULT, DEFAULT, Map.of(), Map.of());
  }
}
