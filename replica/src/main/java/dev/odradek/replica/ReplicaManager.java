package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.log.PartitionLog;
import dev.odradek.log.store.LogDir;
import dev.odradek.log.store.LogManager;
import dev.odradek.log.store.TopicIdPartition;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.controller.BrokerLifecycle;
import dev.odradek.metadata.store.MetadataStoreException;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates, updates and deletes this broker's replicas to match each snapshot of the cluster, and
 * finds them for requests.
 */
public final class ReplicaManager implements ClusterListener, BrokerLifecycle.LocalLogs {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaManager.class);

  private final ReplicaConfig config;
  private final LogManager logs;
  private final Partition.Shared shared;
  private final ReplicationThrottle leaderThrottle;
  private final Map<TopicPartition, Partition> hosted = new ConcurrentHashMap<>();

  /**
   * Partitions whose logs cannot be reached. They get no new, empty log, because that would reuse
   * their offsets.
   */
  private final Set<TopicPartition> offline = ConcurrentHashMap.newKeySet();

  /**
   * Topics with a partition whose directory could not be created. The next snapshot tries again.
   */
  private final Set<String> topicsToRetry = ConcurrentHashMap.newKeySet();

  private final StrayLogReconciler strayLogs;

  private volatile ClusterSnapshot applied = ClusterSnapshot.empty("");
  private volatile ClusterSnapshot fullyApplied = applied;
  private volatile Runnable isrCheck = () -> {};
  private @Nullable TopicConfig appliedDefaults;

  public ReplicaManager(ReplicaConfig config, LogManager logs, Clock clock) {
    this.config = config;
    this.logs = logs;
    shared =
        new Partition.Shared(
            config, clock, id -> fullyApplied.brokerEpoch(id), () -> isrCheck.run());
    strayLogs =
        new StrayLogReconciler(config.brokerId(), logs, this::stopReplica, this::deleteReplica);
    leaderThrottle = new ReplicationThrottle(config.leaderThrottledRate(), clock);
  }

  void onIsrCheckNeeded(Runnable action) {
    isrCheck = action;
  }

  /**
   * Returns the snapshot that the partitions follow. It may be one ahead of the snapshot that
   * clients see.
   */
  public ClusterSnapshot snapshot() {
    return applied;
  }

  public @Nullable Partition find(TopicPartition name) {
    return hosted.get(name);
  }

  public boolean leads(TopicPartition name) {
    Partition partition = hosted.get(name);
    return partition != null && partition.checkLeader(Partition.ANY_EPOCH) == NONE;
  }

  public List<Partition> all() {
    return List.copyOf(hosted.values());
  }

  List<TopicPartition> offline() {
    return List.copyOf(offline);
  }

  public List<LogDir> logDirs() {
    return logs.dirs();
  }

  public ReplicationThrottle leaderThrottle() {
    return leaderThrottle;
  }

  /** Returns the error for a partition that {@link #find} did not find. */
  public ErrorCode errorForMissing(TopicPartition name) {
    ClusterSnapshot snapshot = applied;
    if (snapshot.partition(name.topic(), name.partition()) == null
        && !snapshot.metadataErrors().containsKey(name.topic())) {
      return UNKNOWN_TOPIC_OR_PARTITION;
    }
    return offline.contains(name) || topicsToRetry.contains(name.topic())
        ? KAFKA_STORAGE_ERROR
        : NOT_LEADER_OR_FOLLOWER;
  }

  @Override
  public OptionalLong cleanShutdownEpoch() {
    return logs.cleanShutdownEpoch();
  }

  @Override
  public LogEnd logEndOf(TopicPartition partition, Uuid topicId) {
    var name = new TopicIdPartition(partition, topicId);
    PartitionLog log = logs.find(name);
    if (log == null) {
      return logs.isUnreachable(name) ? LogEnd.OFFLINE : LogEnd.MISSING;
    }
    long endOffset = log.view().logEndOffset();
    return new LogEnd(log.epochForOffset(endOffset - 1), endOffset);
  }

  @Override
  public synchronized void onRegistered(Set<Uuid> leftovers) {
    strayLogs.onRegistered(leftovers);
  }

  private void deleteTopics(Set<Uuid> topicIds) {
    if (!topicIds.isEmpty()) {
      logs.stored().stream()
          .filter(name -> topicIds.contains(name.topicId()))
          .forEach(this::deleteReplica);
    }
  }

  @Override
  public synchronized void onChange(ClusterSnapshot snapshot) {
    ClusterSnapshot before = applied;
    applied = snapshot;
    offline.removeIf(name -> !snapshot.topicId(name.topic()).equals(before.topicId(name.topic())));
    offline.addAll(strayLogs.reconcile(snapshot));
    deleteTopics(snapshot.topicsDeletedSince(before));
    if (!snapshot.metadataErrors().isEmpty()) {
      hosted.keySet().stream()
          .filter(name -> snapshot.metadataErrors().containsKey(name.topic()))
          .toList()
          .forEach(this::stopHosting);
    }

    TopicConfig defaults = config.topicDefaults().get();
    List<Topic> changed =
        new ArrayList<>(
            defaults.equals(appliedDefaults)
                ? snapshot.topicsChangedSince(before)
                : snapshot.topics().values());
    appliedDefaults = defaults;
    topicsToRetry.removeIf(name -> snapshot.topic(name) == null);
    topicsToRetry.stream().map(snapshot::topic).filter(Objects::nonNull).forEach(changed::add);
    Supplier<LogDir> logDirChooser = logs.logDirSelector();
    IOException failure = null;
    for (Topic topic : changed) {
      PartitionConfig partitionConfig = PartitionConfig.of(defaults.overriddenBy(topic.configs()));
      boolean isFinished = true;
      for (PartitionRegistration partitionRegistration : topic.partitions()) {
        try {
          applyPartition(topic, partitionRegistration, partitionConfig, logDirChooser);
        } catch (IOException e) {
          isFinished = false;
          failure = e;
        }
      }
      if (isFinished) {
        topicsToRetry.remove(topic.name());
      } else {
        topicsToRetry.add(topic.name());
      }
    }
    fullyApplied = snapshot;
    if (failure != null) {
      throw new MetadataStoreException("Cannot make a partition's directory: " + failure, failure);
    }
  }

  private void applyPartition(
      Topic topic,
      PartitionRegistration partitionRegistration,
      PartitionConfig partitionConfig,
      Supplier<LogDir> logDirChooser)
      throws IOException {
    var name =
        new TopicIdPartition(
            new TopicPartition(topic.name(), partitionRegistration.index()), topic.id());
    Partition partition = hosted.get(name.partition());
    if (!partitionRegistration.replicas().contains(config.brokerId())) {
      deleteReplica(name);
    } else if (!offline.contains(name.partition())) {
      if (partition == null) {
        var opened =
            new Partition(
                name,
                logs.getOrCreate(name, logDirChooser),
                partitionRegistration,
                partitionConfig,
                shared);
        opened.applyMetadata(partitionRegistration, partitionConfig);
        hosted.put(name.partition(), opened);
        opened.log().whenFailed().thenAccept(cause -> markOffline(opened, cause));
      } else {
        partition.applyMetadata(partitionRegistration, partitionConfig);
      }
    }
  }

  private void stopReplica(TopicIdPartition name) {
    Partition partition = hosted.get(name.partition());
    if (partition == null || partition.topicId().equals(name.topicId())) {
      offline.remove(name.partition());
      stopHosting(name.partition());
    }
  }

  private void deleteReplica(TopicIdPartition name) {
    stopReplica(name);
    try {
      logs.delete(name);
    } catch (IOException e) {
      LOG.error("Could not delete the directory {}: {}", name.partition(), e.toString());
    }
  }

  private void stopHosting(TopicPartition name) {
    Partition partition = hosted.remove(name);
    if (partition != null) {
      partition.stop();
    }
  }

  /**
   * Stores the high watermarks. A partition with no other replica is never truncated, and is left
   * out.
   */
  public void checkpointHighWatermarks() throws IOException {
    Map<TopicIdPartition, PartitionLog> replicated = new HashMap<>();
    for (Partition each : hosted.values()) {
      PartitionRegistration partitionRegistration =
          applied.partition(each.name().topic(), each.name().partition());
      if (partitionRegistration != null && partitionRegistration.replicas().size() > 1) {
        replicated.put(new TopicIdPartition(each.name(), each.topicId()), each.log());
      }
    }
    logs.checkpointHighWatermarks(replicated);
  }

  /** Takes offline the partitions of every log directory that has disappeared. */
  public synchronized void handleLogDirFailures() {
    logs.checkLogDirs().forEach(lost -> takeOffline(lost.partition()));
  }

  /** Takes a replica offline until the broker restarts, unless it has been removed meanwhile. */
  public synchronized void markOffline(Partition partition, Exception cause) {
    if (partition.equals(hosted.get(partition.name())) && !partition.log().isClosed()) {
      LOG.error(
          "The replica of {} is offline until the broker restarts: {}",
          partition.name(),
          cause.toString());
      takeOffline(partition.name());
    }
  }

  private void takeOffline(TopicPartition name) {
    offline.add(name);
    stopHosting(name);
    isrCheck.run();
  }

  /** Stops every replica, which fails every request that waits on one. */
  public void stopAll() {
    hosted.values().forEach(Partition::stop);
  }
}
