package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import dev.odradek.log.PartitionLog;
import dev.odradek.log.store.LogDir;
import dev.odradek.log.store.LogName;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the partitions of this broker in step with the cluster's snapshots. */
public final class ReplicaManager implements ClusterListener, Membership.Replicas {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaManager.class);

  private final int brokerId;
  private final LogStore logs;
  private final Supplier<TopicSettings> defaults;
  private final Clock clock;
  private final Map<TopicPartition, Partition> hosted = new ConcurrentHashMap<>();

  /** Partitions whose records cannot be reached. Starting them afresh would reuse their offsets. */
  private final Set<TopicPartition> offline = ConcurrentHashMap.newKeySet();

  /** Topics with a partition whose folder could not be made, and is to be tried again. */
  private final Set<Uuid> unfinished = ConcurrentHashMap.newKeySet();

  private volatile ClusterSnapshot applied = ClusterSnapshot.empty("");
  private @Nullable TopicSettings appliedDefaults;

  /** The supplier gives the same object for as long as the defaults stay the same. */
  public ReplicaManager(
      int brokerId, LogStore logs, Supplier<TopicSettings> defaults, Clock clock) {
    this.brokerId = brokerId;
    this.logs = logs;
    this.defaults = defaults;
    this.clock = clock;
  }

  public @Nullable Partition find(TopicPartition name) {
    return hosted.get(name);
  }

  public List<Partition> all() {
    return List.copyOf(hosted.values());
  }

  public List<LogDir> dirs() {
    return logs.dirs();
  }

  /** Why {@link #find} found nothing. */
  public ErrorCode whyAbsent(TopicPartition name) {
    Topic topic = applied.topic(name.topic());
    if (topic == null || topic.partition(name.partition()) == null) {
      return UNKNOWN_TOPIC_OR_PARTITION;
    }
    return offline.contains(name) || unfinished.contains(topic.id())
        ? KAFKA_STORAGE_ERROR
        : NOT_LEADER_OR_FOLLOWER;
  }

  @Override
  public OptionalLong cleanStopEpoch() {
    return logs.cleanStopEpoch();
  }

  @Override
  public LogEnd endOf(TopicPartition partition, Uuid topicId) {
    PartitionLog log = logs.find(new LogName(partition, topicId));
    return log == null ? LogEnd.EMPTY : new LogEnd(log.latestEpoch(), log.view().endOffset());
  }

  @Override
  public synchronized void onChange(ClusterSnapshot snapshot) {
    if (appliedDefaults == null) {
      sortFolders(snapshot);
    }
    ClusterSnapshot before = applied;
    applied = snapshot;
    for (Topic topic : snapshot.topicsDeletedSince(before)) {
      logsOf(topic).forEach(this::remove);
    }
    TopicSettings settings = defaults.get();
    List<Topic> due =
        new ArrayList<>(
            settings.equals(appliedDefaults)
                ? snapshot.topicsChangedSince(before)
                : snapshot.topics().values());
    appliedDefaults = settings;
    unfinished.removeIf(id -> snapshot.topic(id) == null);
    unfinished.stream().map(snapshot::topic).filter(Objects::nonNull).forEach(due::add);
    Supplier<LogDir> dealer = logs.dealer();
    IOException failure = null;
    for (Topic topic : due) {
      try {
        host(topic, PartitionSettings.of(settings.overriddenBy(topic.settings())), dealer);
        unfinished.remove(topic.id());
      } catch (IOException e) {
        unfinished.add(topic.id());
        failure = e;
      }
    }
    if (failure != null) {
      throw new StoreException("Cannot make a partition's folder: " + failure, failure);
    }
  }

  private static Stream<LogName> logsOf(Topic topic) {
    return topic.partitions().stream()
        .map(each -> new LogName(new TopicPartition(topic.name(), each.index()), topic.id()));
  }

  private void sortFolders(ClusterSnapshot snapshot) {
    logs.stored().forEach(name -> sortFolder(name, snapshot));
    if (logs.dirs().stream().anyMatch(LogDir::hasFailed)) {
      // Whatever has no folder may have one in the data folder that failed.
      snapshot.topics().values().stream()
          .flatMap(ReplicaManager::logsOf)
          .filter(name -> logs.find(name) == null)
          .forEach(name -> offline.add(name.partition()));
    }
  }

  /** Only the metadata's word that a topic is being deleted is reason to delete its records. */
  private void sortFolder(LogName name, ClusterSnapshot snapshot) {
    Topic topic = snapshot.topic(name.partition().topic());
    if (snapshot.deleting().contains(name.partition().topic())) {
      remove(name);
    } else if (topic == null
        || !topic.id().equals(name.topicId())
        || topic.partition(name.partition().partition()) == null) {
      try {
        logs.setAside(name, "has a topic id or a number that is of no partition in the cluster");
      } catch (IOException e) {
        LOG.error(
            "Could not move the stray folder {} out of the way: {}",
            name.partition(),
            e.toString());
      }
    } else if (logs.find(name) == null) {
      offline.add(name.partition());
    }
  }

  private void host(Topic topic, PartitionSettings settings, Supplier<LogDir> dealer)
      throws IOException {
    for (Placement placement : topic.partitions()) {
      var name = new TopicPartition(topic.name(), placement.index());
      if (placement.replicas().contains(brokerId) && !offline.contains(name)) {
        Partition partition = hosted.get(name);
        if (partition == null) {
          partition =
              new Partition(
                  name,
                  topic.id(),
                  logs.open(new LogName(name, topic.id()), dealer),
                  settings,
                  clock);
        }
        partition.assume(brokerId, placement, settings);
        hosted.put(name, partition);
      }
    }
  }

  private void remove(LogName name) {
    offline.remove(name.partition());
    stopHosting(name.partition());
    try {
      logs.delete(name);
    } catch (IOException e) {
      LOG.error("Could not delete the folder {}: {}", name.partition(), e.toString());
    }
  }

  private void stopHosting(TopicPartition name) {
    Partition partition = hosted.remove(name);
    if (partition != null) {
      partition.resign();
    }
  }

  /** Takes offline the partitions of every data folder that has gone. */
  public synchronized void dropFailedDirs() {
    for (LogName lost : logs.dropFailedDirs()) {
      offline.add(lost.partition());
      stopHosting(lost.partition());
    }
  }

  /** Ends every leadership, and with it every wait. */
  public void resignAll() {
    hosted.values().forEach(Partition::resign);
  }
}
