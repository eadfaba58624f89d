package dev.odradek.metadata.cluster;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.protocol.Uuid;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's metadata at one moment, like Kafka's {@code MetadataImage}. A topic that did not
 * change is the same object as in the previous snapshot.
 *
 * @param metadataErrors the topics that exist but cannot be used, by name
 * @param deletions the topics that are marked for deletion
 * @param dynamicConfigs the stored configs of everything but topics
 */
public record ClusterSnapshot(
    String clusterId,
    int controllerId,
    SortedMap<Integer, BrokerRegistration> brokers,
    Map<String, Topic> topics,
    Map<Uuid, Topic> topicsById,
    Map<String, TopicMetadataError> metadataErrors,
    Map<String, Deletion> deletions,
    Map<ConfigResource, Map<String, String>> dynamicConfigs,
    SecuritySnapshot security,
    FeatureLevels features) {
  public static final int NO_CONTROLLER = -1;

  /** How far a topic's deletion has progressed. */
  public enum Deletion {
    /**
     * A tool that writes to ZooKeeper has requested the deletion, and the controller has yet to
     * confirm it.
     */
    REQUESTED,
    /** The topic is deleted, but the controller has yet to remove its znodes. */
    DECIDED
  }

  public static ClusterSnapshot empty(String clusterId) {
    return new ClusterSnapshot(
        clusterId,
        NO_CONTROLLER,
        Collections.emptySortedMap(),
        Map.of(),
        Map.of(),
        Map.of(),
        Map.of(),
        Map.of(),
        SecuritySnapshot.EMPTY,
        FeatureLevels.NONE);
  }

  public Map<String, String> configOf(ConfigResource resource) {
    return dynamicConfigs.getOrDefault(resource, Map.of());
  }

  public Stream<String> groupsWithConfigs() {
    return namesWithConfigs(ConfigResource.Type.GROUP);
  }

  public Stream<String> namesWithConfigs(ConfigResource.Type type) {
    return dynamicConfigs.keySet().stream()
        .filter(resource -> resource.type() == type)
        .map(ConfigResource::name);
  }

  /** Returns the broker's epoch, or -1 if it is not registered. */
  public int brokerEpoch(int brokerId) {
    BrokerRegistration broker = brokers.get(brokerId);
    return broker == null ? -1 : broker.epoch();
  }

  /**
   * Returns the brokers that may lead or be in an ISR: those that are registered and not shutting
   * down.
   */
  public Set<Integer> activeBrokers() {
    return brokers.values().stream()
        .filter(broker -> !broker.isShuttingDown())
        .map(BrokerRegistration::id)
        .collect(toCollection(TreeSet::new));
  }

  public @Nullable Topic topic(String name) {
    return topics.get(name);
  }

  public @Nullable Topic topic(Uuid id) {
    return topicsById.get(id);
  }

  public @Nullable PartitionRegistration partition(String topicName, int index) {
    Topic topic = topics.get(topicName);
    return topic == null ? null : topic.partition(index);
  }

  /** Returns true if a topic has the id, even one whose metadata cannot be used at present. */
  public boolean hasTopicId(Uuid id) {
    return topicsById.containsKey(id)
        || metadataErrors.values().stream().anyMatch(each -> each.topicId().equals(id));
  }

  public boolean isDeleting(String topicName) {
    return deletions.get(topicName) == Deletion.DECIDED;
  }

  /** Returns the id of a topic, usable or not, or zero if there is none. */
  public Uuid topicId(String topicName) {
    Topic topic = topics.get(topicName);
    TopicMetadataError metadataError = metadataErrors.get(topicName);
    return topic != null ? topic.id() : metadataError != null ? metadataError.topicId() : Uuid.ZERO;
  }

  /** Returns the topics that are new or different since {@code earlier}. */
  @SuppressWarnings("ReferenceEquality") // Snapshots share what did not change.
  public List<Topic> topicsChangedSince(ClusterSnapshot earlier) {
    return topics.values().stream().filter(topic -> topic != earlier.topic(topic.name())).toList();
  }

  public Set<Uuid> topicsDeletedSince(ClusterSnapshot earlier) {
    return Stream.concat(earlier.topics.keySet().stream(), earlier.metadataErrors.keySet().stream())
        .filter(name -> !earlier.topicId(name).equals(topicId(name)))
        .map(earlier::topicId)
        .filter(id -> !id.equals(Uuid.ZERO))
        .collect(toSet());
  }
}
