package dev.odradek.metadata.cluster;

import dev.odradek.protocol.Uuid;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The cluster at one moment. A topic that did not change is the same object as in the last
 * snapshot.
 *
 * @param deleting topics that are gone, but whose nodes the controller has yet to remove
 * @param brokerSettings what was set for brokers and their loggers while the cluster ran
 */
public record ClusterSnapshot(
    String clusterId,
    int controllerId,
    SortedMap<Integer, Registration> brokers,
    Map<String, Topic> topics,
    Map<Uuid, Topic> topicsById,
    Set<String> deleting,
    Map<SettingsOwner, Map<String, String>> brokerSettings) {
  public static final int NO_CONTROLLER = -1;

  public static ClusterSnapshot empty(String clusterId) {
    return new ClusterSnapshot(
        clusterId,
        NO_CONTROLLER,
        Collections.emptySortedMap(),
        Map.of(),
        Map.of(),
        Set.of(),
        Map.of());
  }

  public Map<String, String> settingsOf(SettingsOwner broker) {
    return brokerSettings.getOrDefault(broker, Map.of());
  }

  public @Nullable Topic topic(String name) {
    return topics.get(name);
  }

  public @Nullable Topic topic(Uuid id) {
    return topicsById.get(id);
  }

  public @Nullable Placement partition(String topicName, int index) {
    Topic topic = topics.get(topicName);
    return topic == null ? null : topic.partition(index);
  }

  /** The topics that are new or different since {@code earlier}. */
  @SuppressWarnings("ReferenceEquality") // Snapshots share what did not change.
  public List<Topic> topicsChangedSince(ClusterSnapshot earlier) {
    return topics.values().stream().filter(topic -> topic != earlier.topic(topic.name())).toList();
  }

  public List<Topic> topicsDeletedSince(ClusterSnapshot earlier) {
    return earlier.topics.values().stream().filter(topic -> topic(topic.id()) == null).toList();
  }
}
