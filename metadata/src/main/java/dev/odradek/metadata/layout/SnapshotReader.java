package dev.odradek.metadata.layout;

import static dev.odradek.platform.UserText.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Flaw;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Node;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds the next snapshot from the last, reading only what may have changed. */
public record SnapshotReader(MetadataStore store) {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotReader.class);

  public ClusterSnapshot readAll(ClusterSnapshot last) {
    List<String> paths = new ArrayList<>(List.of(NodePaths.BROKER_SETTINGS));
    Stream.of(
            store.children(NodePaths.TOPICS),
            store.children(NodePaths.DELETIONS),
            last.topics().keySet(),
            last.flaws().keySet(),
            last.deletions().keySet())
        .flatMap(Collection::stream)
        .forEach(name -> paths.add(NodePaths.topic(name)));
    return reread(last, paths, new AccessReader(store).readAll());
  }

  private static void warnOfIgnored(Topic topic, TopicTree tree) {
    List<String> ignored = tree.ignoredSettings(topic);
    if (!ignored.isEmpty()) {
      LOG.warn(
          "Topic {} ignores stored settings that are unknown or out of range: {}",
          topic.name(),
          quote(String.join(", ", ignored)));
    }
  }

  public ClusterSnapshot reread(ClusterSnapshot last, Collection<String> changedPaths) {
    return reread(last, changedPaths, new AccessReader(store).reread(last.access(), changedPaths));
  }

  private ClusterSnapshot reread(
      ClusterSnapshot last, Collection<String> changedPaths, Access access) {
    Map<String, Topic> topics = new HashMap<>(last.topics());
    Map<Uuid, Topic> topicsById = new HashMap<>(last.topicsById());
    Map<String, Flaw> flaws = new HashMap<>(last.flaws());
    Map<String, ClusterSnapshot.Deletion> deletions = new HashMap<>(last.deletions());
    Set<String> changed = new HashSet<>(changedPaths);
    Set<String> names =
        changedPaths.stream()
            .map(NodePaths::topicOf)
            .filter(Objects::nonNull)
            .collect(toCollection(TreeSet::new));
    for (TopicTree tree : new TopicReader(store, last).read(names)) {
      topics.remove(tree.name());
      topicsById.remove(tree.formerId());
      flaws.remove(tree.name());
      deletions.compute(tree.name(), (name, earlier) -> tree.deletion());
      tree.sort(
          read -> {
            Topic topic = read.equals(tree.before()) ? requireNonNull(tree.before()) : read;
            if (tree.before() == null || changed.contains(NodePaths.topicSettings(topic.name()))) {
              warnOfIgnored(topic, tree);
            }
            topics.put(topic.name(), topic);
            topicsById.put(topic.id(), topic);
          },
          flaw -> flaws.put(tree.name(), flaw));
    }
    var settings =
        changedPaths.stream().anyMatch(NodePaths::isOfSettingsBesidesTopics)
            ? SettingsNodes.readBesidesTopics(store)
            : last.settings();
    // After the topics, so that a broker which they name is not taken for one that has gone.
    SortedMap<Integer, Registration> brokers = BrokerNodes.readAll(store);
    Map<String, Node> root = store.read(List.of(NodePaths.CONTROLLER, NodePaths.CLUSTER_ID));
    if (!last.clusterId().equals(TreeRoot.clusterIdIn(root))) {
      throw new StoreException(
          "The metadata is no longer that of cluster %s, and is ignored. Restore ZooKeeper's data"
              .formatted(last.clusterId()),
          null);
    }
    return new ClusterSnapshot(
        last.clusterId(),
        BrokerNodes.controllerId(root.get(NodePaths.CONTROLLER)),
        brokers,
        Collections.unmodifiableMap(topics),
        Collections.unmodifiableMap(topicsById),
        Collections.unmodifiableMap(flaws),
        Collections.unmodifiableMap(deletions),
        settings,
        access);
  }
}
