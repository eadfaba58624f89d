package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.log.PartitionLog;
import dev.odradek.log.store.LogStore;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.controller.Membership;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the partitions of this broker in step with the cluster's snapshots. */
public final class ReplicaManager implements ClusterListener, Membership.Replicas {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaManager.class);

  private final int brokerId;
  private final LogStore logs;
  private final TopicSettings defaults;
  private final Clock clock;
  private final Map<TopicPartition, Partition> hosted = new ConcurrentHashMap<>();
  private final Set<TopicPartition> offline = ConcurrentHashMap.newKeySet();

  /** Topics with a partition whose folder could not be made, and is to be tried again. */
  private final Set<Uuid> unfinished = new HashSet<>();

  private volatile ClusterSnapshot applied = ClusterSnapshot.empty("");
  private boolean hasSortedFolders;

  public ReplicaManager(int brokerId, LogStore logs, TopicSettings defaults, Clock clock) {
    this.brokerId = brokerId;
    this.logs = logs;
    this.defaults = defaults;
    this.clock = clock;
  }

  public @Nullable Partition find(TopicPartition name) {
    return hosted.get(name);
  }

  /** Why {@link #find} found nothing. */
  public ErrorCode whyAbsent(TopicPartition name) {
    if (offline.contains(name)) {
      return KAFKA_STORAGE_ERROR;
    }
    return applied.partition(name.topic(), name.partition()) == null
        ? UNKNOWN_TOPIC_OR_PARTITION
        : NOT_LEADER_OR_FOLLOWER;
  }

  @Override
  public OptionalLong cleanStopEpoch() {
    return logs.cleanStopEpoch();
  }

  @Override
  public LogEnd endOf(TopicPartition partition, Uuid topicId) {
    PartitionLog log = logs.find(partition, topicId);
    return log == null ? LogEnd.EMPTY : new LogEnd(log.latestEpoch(), log.view().endOffset());
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    if (!hasSortedFolders) {
      logs.stored().forEach((name, topicId) -> sortFolder(name, topicId, snapshot));
      hasSortedFolders = true;
    }
    ClusterSnapshot before = applied;
    applied = snapshot;
    for (Topic topic : snapshot.topicsDeletedSince(before)) {
      topic.partitions().forEach(each -> remove(new TopicPartition(topic.name(), each.index())));
    }
    List<Topic> due = new ArrayList<>(snapshot.topicsChangedSince(before));
    unfinished.stream().map(snapshot::topic).filter(Objects::nonNull).forEach(due::add);
    unfinished.clear();
    IOException failure = null;
    for (Topic topic : due) {
      try {
        host(topic);
      } catch (IOException e) {
        unfinished.add(topic.id());
        failure = e;
      }
    }
    if (failure != null) {
      throw new StoreException("Cannot make a partition's folder: " + failure, failure);
    }
  }

  /** Only the metadata's word that a topic was deleted is reason to delete its records. */
  private void sortFolder(TopicPartition name, Uuid topicId, ClusterSnapshot snapshot) {
    Topic topic = snapshot.topic(name.topic());
    if (topic == null ? snapshot.deleting().contains(name.topic()) : !topic.id().equals(topicId)) {
      remove(name);
    } else if (topic == null || topic.partition(name.partition()) == null) {
      try {
        logs.setAside(name, "is of no partition that the cluster has");
      } catch (IOException e) {
        LOG.error("Could not move the stray folder {} out of the way: {}", name, e.toString());
      }
    } else if (logs.find(name, topicId) == null) {
      offline.add(name);
    }
  }

  private void host(Topic topic) throws IOException {
    var settings = PartitionSettings.of(defaults.overriddenBy(topic.settings()));
    for (Placement placement : topic.partitions()) {
      var name = new TopicPartition(topic.name(), placement.index());
      if (placement.replicas().contains(brokerId) && !offline.contains(name)) {
        Partition partition = hosted.get(name);
        if (partition == null) {
          partition = new Partition(name, topic.id(), logs.open(name, topic.id()), settings, clock);
        }
        partition.assume(brokerId, placement, settings);
        hosted.put(name, partition);
      }
    }
  }

  private void remove(TopicPartition name) {
    offline.remove(name);
    Partition partition = hosted.remove(name);
    if (partition != null) {
      partition.resign();
    }
    try {
      logs.delete(name);
    } catch (IOException e) {
      LOG.error("Could not delete the folder {}: {}", name, e.toString());
    }
  }

  /** Ends every leadership, and with it every wait. */
  public void resignAll() {
    hosted.values().forEach(Partition::resign);
  }
}
