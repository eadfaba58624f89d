package dev.odradek.metadata.admin;

import java.util.List;
import java.util.Map;

/**
 * A topic that is asked for.
 *
 * @param assignment the replicas of each partition, or empty to have them placed
 */
public record TopicSpec(
    String name,
    int partitions,
    int replicationFactor,
    Map<Integer, List<Integer>> assignment,
    Map<String, String> configs) {
  /** Stands for the broker's default, as a count of partitions or of replicas. */
  public static final int DEFAULT = -1;

  public static TopicSpec withDefaults(String name) {
    return new TopicSpec(name, DEFAULT, DEFAULT, Map.of(), Map.of());
  }
}
