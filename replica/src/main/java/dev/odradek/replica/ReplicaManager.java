package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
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
import dev.odradek.metadata.controller.Registrar;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.metadata.store.StoreException;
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

/** Keeps the partitions of this broker in step with the cluster's snapshots. */
public final class ReplicaManager implements ClusterListener, Registrar.Replicas {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaManager.class);

  private final ReplicaSettings settings;
  private final LogStore logs;
  private final Partition.Shared shared;
  private final Throttle sendThrottle;
  private final Map<TopicPartition, Partition> hosted = new ConcurrentHashMap<>();

  /** Partitions whose records cannot be reached. Starting them afresh would reuse their offsets. */
  private final Set<TopicPartition> offline = ConcurrentHashMap.newKeySet();

  /** Topics with a partition whose folder could not be made, and is to be tried again. */
  private final Set<String> unfinished = ConcurrentHashMap.newKeySet();

  private final FolderSorter sorter;

  private volatile ClusterSnapshot applied = ClusterSnapshot.empty("");
  private volatile ClusterSnapshot fullyApplied = applied;
  private volatile Runnable onStateDue = () -> {};
  private @Nullable TopicSettings appliedDefaults;

  public ReplicaManager(ReplicaSettings settings, LogStore logs, Clock clock) {
    this.settings = settings;
    this.logs = logs;
    shared =
        new Partition.Shared(
            settings, clock, id -> fullyApplied.epochOf(id), () -> onStateDue.run());
    sorter = new FolderSorter(settings.brokerId(), logs, this::release, this::remove);
    sendThrottle = new Throttle(settings.sendRate(), clock);
  }

  void whenStateIsDue(Runnable action) {
    onStateDue = action;
  }

  /** The snapshot that the partitions follow. It may be one ahead of the cluster's. */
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

  public List<LogDir> dirs() {
    return logs.dirs();
  }

  public Throttle sendThrottle() {
    return sendThrottle;
  }

  /** Why {@link #find} found nothing. */
  public ErrorCode whyAbsent(TopicPartition name) {
    ClusterSnapshot snapshot = applied;
    if (snapshot.partition(name.topic(), name.partition()) == null
        && !snapshot.flaws().containsKey(name.topic())) {
      return UNKNOWN_TOPIC_OR_PARTITION;
    }
    return offline.contains(name) || unfinished.contains(name.topic())
        ? KAFKA_STORAGE_ERROR
        : NOT_LEADER_OR_FOLLOWER;
  }

  @Override
  public OptionalLong cleanStopEpoch() {
    return logs.cleanStopEpoch();
  }

  @Override
  public LogEnd endOf(TopicPartition partition, Uuid topicId) {
    var name = new LogName(partition, topicId);
    PartitionLog log = logs.find(name);
    if (log == null) {
      return logs.isUnreachable(name) ? LogEnd.OFFLINE : LogEnd.MISSING;
    }
    long endOffset = log.view().endOffset();
    return new LogEnd(log.epochAt(endOffset - 1), endOffset);
  }

  @Override
  public synchronized void noteReturn(Set<Uuid> releasedTopics) {
    sorter.noteReturn(releasedTopics);
  }

  private void discard(Set<Uuid> topicIds) {
    if (!topicIds.isEmpty()) {
      logs.stored().stream()
          .filter(name -> topicIds.contains(name.topicId()))
          .forEach(this::remove);
    }
  }

  @Override
  public synchronized void onChange(ClusterSnapshot snapshot) {
    ClusterSnapshot before = applied;
    applied = snapshot;
    offline.removeIf(name -> !snapshot.idOf(name.topic()).equals(before.idOf(name.topic())));
    offline.addAll(sorter.sort(snapshot));
    discard(snapshot.topicsDeletedSince(before));
    if (!snapshot.flaws().isEmpty()) {
      hosted.keySet().stream()
          .filter(name -> snapshot.flaws().containsKey(name.topic()))
          .toList()
          .forEach(this::stopHosting);
    }

    TopicSettings defaults = settings.topicDefaults().get();
    List<Topic> due =
        new ArrayList<>(
            defaults.equals(appliedDefaults)
                ? snapshot.topicsChangedSince(before)
                : snapshot.topics().values());
    appliedDefaults = defaults;
    unfinished.removeIf(name -> snapshot.topic(name) == null);
    unfinished.stream().map(snapshot::topic).filter(Objects::nonNull).forEach(due::add);
    Supplier<LogDir> dealer = logs.dealer();
    IOException failure = null;
    for (Topic topic : due) {
      PartitionSettings topicSettings =
          PartitionSettings.of(defaults.overriddenBy(topic.settings()));
      boolean isFinished = true;
      for (Placement placement : topic.partitions()) {
        try {
          host(topic, placement, topicSettings, dealer);
        } catch (IOException e) {
          isFinished = false;
          failure = e;
        }
      }
      if (isFinished) {
        unfinished.remove(topic.name());
      } else {
        unfinished.add(topic.name());
      }
    }
    fullyApplied = snapshot;
    if (failure != null) {
      throw new StoreException("Cannot make a partition's folder: " + failure, failure);
    }
  }

  private void host(
      Topic topic, Placement placement, PartitionSettings topicSettings, Supplier<LogDir> dealer)
      throws IOException {
    var name = new LogName(new TopicPartition(topic.name(), placement.index()), topic.id());
    Partition partition = hosted.get(name.partition());
    if (!placement.replicas().contains(settings.brokerId())) {
      remove(name);
    } else if (!offline.contains(name.partition())) {
      if (partition == null) {
        var opened = new Partition(name, logs.open(name, dealer), placement, topicSettings, shared);
        opened.assume(placement, topicSettings);
        hosted.put(name.partition(), opened);
        opened.log().whenFailed().thenAccept(cause -> giveUpOn(opened, cause));
      } else {
        partition.assume(placement, topicSettings);
      }
    }
  }

  private void release(LogName name) {
    Partition partition = hosted.get(name.partition());
    if (partition == null || partition.topicId().equals(name.topicId())) {
      offline.remove(name.partition());
      stopHosting(name.partition());
    }
  }

  private void remove(LogName name) {
    release(name);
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

  /** A partition that has no other replica is never cut, and is left out. */
  public void storeHighWatermarks() throws IOException {
    Map<LogName, PartitionLog> replicated = new HashMap<>();
    for (Partition each : hosted.values()) {
      Placement placement = applied.partition(each.name().topic(), each.name().partition());
      if (placement != null && placement.replicas().size() > 1) {
        replicated.put(new LogName(each.name(), each.topicId()), each.log());
      }
    }
    logs.storeHighWatermarks(replicated);
  }

  /** Takes offline the partitions of every data folder that has gone. */
  public synchronized void dropFailedDirs() {
    logs.dropFailedDirs().forEach(lost -> takeOffline(lost.partition()));
  }

  /** Takes a replica out until the broker restarts, unless it has been removed meanwhile. */
  public synchronized void giveUpOn(Partition partition, Exception cause) {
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
    onStateDue.run();
  }

  /** Ends every leadership, and with it every wait. */
  public void resignAll() {
    hosted.values().forEach(Partition::resign);
  }
}
