package dev.odradek.metadata.layout;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Builds the next snapshot from the last, reading only what may have changed. */
public record SnapshotReader(MetadataStore store) {
  public ClusterSnapshot readAll(String clusterId) {
    List<String> paths = new ArrayList<>(List.of(NodePaths.BROKER_SETTINGS));
    store.children(NodePaths.TOPICS).forEach(name -> paths.add(NodePaths.topic(name)));
    return reread(ClusterSnapshot.empty(clusterId), paths);
  }

  public ClusterSnapshot reread(ClusterSnapshot last, Collection<String> changedPaths) {
    Map<String, Topic> topics = new HashMap<>(last.topics());
    Map<Uuid, Topic> topicsById = new HashMap<>(last.topicsById());
    Set<String> deleting = Set.copyOf(store.children(NodePaths.DELETIONS));
    Set<String> names = new HashSet<>();
    for (String path : changedPaths) {
      String name = NodePaths.topicOf(path);
      if (name != null && names.add(name)) {
        Topic before = topics.remove(name);
        if (before != null) {
          topicsById.remove(before.id());
        }
        Topic topic = deleting.contains(name) ? null : TopicNodes.read(store, name);
        if (topic != null) {
          topics.put(name, topic);
          topicsById.put(topic.id(), topic);
        }
      }
    }
    return new ClusterSnapshot(
        last.clusterId(),
        BrokerNodes.controllerId(store.read(NodePaths.CONTROLLER)),
        readBrokers(),
        Collections.unmodifiableMap(topics),
        Collections.unmodifiableMap(topicsById),
        deleting,
        changedPaths.stream()
                .anyMatch(
                    path ->
                        path.startsWith(NodePaths.BROKER_SETTINGS)
                            || path.startsWith(NodePaths.LOGGER_SETTINGS))
            ? SettingsNodes.readOfBrokers(store)
            : last.brokerSettings());
  }

  private SortedMap<Integer, Registration> readBrokers() {
    SortedMap<Integer, Registration> brokers = new TreeMap<>();
    for (String child : store.children(NodePaths.BROKERS)) {
      int id = Integer.parseInt(child);
      Node node = store.read(NodePaths.broker(id));
      if (node != null) {
        brokers.put(id, BrokerNodes.registration(id, node));
      }
    }
    return Collections.unmodifiableSortedMap(brokers);
  }
}
