package dev.odradek.metadata.layout;

import static dev.odradek.platform.Sanitizer.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.cluster.TopicMetadataError;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.metadata.store.ZNode;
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

/**
 * Builds the next {@link ClusterSnapshot} from the previous one, reading only the znodes that may
 * have changed.
 */
public record SnapshotReader(MetadataStore store) {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotReader.class);

  public ClusterSnapshot readAll(ClusterSnapshot last) {
    List<String> paths = new ArrayList<>(List.of(ZNodePaths.BROKER_CONFIGS));
    Stream.of(
            store.children(ZNodePaths.TOPICS),
            store.children(ZNodePaths.DELETIONS),
            last.topics().keySet(),
            last.metadataErrors().keySet(),
            last.deletions().keySet())
        .flatMap(Collection::stream)
        .forEach(name -> paths.add(ZNodePaths.topic(name)));
    return reread(last, paths, new SecuritySnapshotReader(store).readAll());
  }

  private static void warnOfIgnoredConfigs(Topic topic, TopicZNodeParser parser) {
    List<String> ignored = parser.ignoredConfigs(topic);
    if (!ignored.isEmpty()) {
      LOG.warn(
          "Topic {} ignores stored configs that are unknown or out of range: {}",
          topic.name(),
          quote(String.join(", ", ignored)));
    }
  }

  public ClusterSnapshot reread(ClusterSnapshot last, Collection<String> changedPaths) {
    return reread(
        last,
        changedPaths,
        new SecuritySnapshotReader(store).reread(last.security(), changedPaths));
  }

  private ClusterSnapshot reread(
      ClusterSnapshot last, Collection<String> changedPaths, SecuritySnapshot security) {
    Map<String, Topic> topics = new HashMap<>(last.topics());
    Map<Uuid, Topic> topicsById = new HashMap<>(last.topicsById());
    Map<String, TopicMetadataError> metadataErrors = new HashMap<>(last.metadataErrors());
    Map<String, ClusterSnapshot.Deletion> deletions = new HashMap<>(last.deletions());
    Set<String> changed = new HashSet<>(changedPaths);
    Set<String> names =
        changedPaths.stream()
            .map(ZNodePaths::topicOf)
            .filter(Objects::nonNull)
            .collect(toCollection(TreeSet::new));
    for (TopicZNodeParser parser : new TopicReader(store, last).read(names)) {
      topics.remove(parser.name());
      topicsById.remove(parser.formerId());
      metadataErrors.remove(parser.name());
      deletions.compute(parser.name(), (name, earlier) -> parser.deletion());
      parser.parseTopic(
          read -> {
            Topic topic = read.equals(parser.before()) ? requireNonNull(parser.before()) : read;
            if (parser.before() == null || changed.contains(ZNodePaths.topicConfig(topic.name()))) {
              warnOfIgnoredConfigs(topic, parser);
            }
            topics.put(topic.name(), topic);
            topicsById.put(topic.id(), topic);
          },
          metadataError -> metadataErrors.put(parser.name(), metadataError));
    }
    var config =
        changedPaths.stream().anyMatch(ZNodePaths::isNonTopicConfig)
            ? ConfigZNodes.readNonTopicConfigs(store)
            : last.dynamicConfigs();
    // Brokers are read after the topics, so that a broker that has just become a leader does not
    // look as if it were down.
    SortedMap<Integer, BrokerRegistration> brokers = BrokerZNodes.readAll(store);
    Map<String, ZNode> root =
        store.read(List.of(ZNodePaths.CONTROLLER, ZNodePaths.CLUSTER_ID, ZNodePaths.FEATURES));
    if (!last.clusterId().equals(ClusterZNodes.clusterIdIn(root))) {
      throw new MetadataStoreException(
          "The metadata is no longer that of cluster %s, and is ignored. Restore ZooKeeper's data"
              .formatted(last.clusterId()),
          null);
    }
    return new ClusterSnapshot(
        last.clusterId(),
        BrokerZNodes.controllerId(root.get(ZNodePaths.CONTROLLER)),
        brokers,
        Collections.unmodifiableMap(topics),
        Collections.unmodifiableMap(topicsById),
        Collections.unmodifiableMap(metadataErrors),
        Collections.unmodifiableMap(deletions),
        config,
        security,
        FeatureZNodes.parse(root.get(ZNodePaths.FEATURES)));
  }
}
