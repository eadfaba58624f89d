package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.GroupSettings;
import dev.odradek.coordinator.group.Reply;
import dev.odradek.coordinator.group.Step;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings each group's requests to the shard that holds it, as leaderships come and go. */
public final class GroupCoordinator implements ClusterListener {
  /** Waiting this long for a load is quicker for a client than an error and its back-off. */
  private static final long HOLD_MS = 500;

  private static final int ORDINARY_METADATA_BYTES = 16 << 10;
  private static final int MAX_METADATA_BYTES = 64 << 20;

  /** Something that a request does to its group. */
  public interface Event<R> {
    void happen(Group group, Reply<R> reply, Step step);
  }

  private final int brokerId;
  private final CoordinatorLog.Opener logs;
  private final GroupSettings settings;
  private final Clock clock;
  private final Executor background;
  private final Map<Integer, Shard> shards = new ConcurrentHashMap<>();
  private volatile ClusterSnapshot cluster = ClusterSnapshot.empty("");

  public GroupCoordinator(
      int brokerId,
      CoordinatorLog.Opener logs,
      GroupSettings settings,
      Clock clock,
      Executor background) {
    this.brokerId = brokerId;
    this.logs = logs;
    this.settings = settings;
    this.clock = clock;
    this.background = background;
  }

  /** The partition that holds a group, by Kafka's rule and the topic's real size. */
  public static Placement home(String groupId, Topic offsetsTopic) {
    int hash = groupId.hashCode();
    int positive = hash == Integer.MIN_VALUE ? 0 : Math.abs(hash);
    return offsetsTopic.partitions().get(positive % offsetsTopic.partitions().size());
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    boolean lostTopics = !snapshot.topicsDeletedSince(cluster).isEmpty();
    cluster = snapshot;
    for (int index : List.copyOf(shards.keySet())) {
      Placement now = snapshot.partition(Topic.CONSUMER_OFFSETS, index);
      if (now == null
          || now.leadership().epoch() != requireNonNull(shards.get(index)).leaderEpoch()) {
        requireNonNull(shards.remove(index)).close();
      }
    }
    if (lostTopics) {
      shards.values().forEach(this::forgetDeletedTopics);
    }
    Topic topic = snapshot.topic(Topic.CONSUMER_OFFSETS);
    for (Placement partition : topic == null ? List.<Placement>of() : topic.partitions()) {
      if (partition.leadership().leader() == brokerId && !shards.containsKey(partition.index())) {
        takeOver(
            new TopicPartition(Topic.CONSUMER_OFFSETS, partition.index()),
            partition.leadership().epoch());
      }
    }
  }

  private void takeOver(TopicPartition partition, int leaderEpoch) {
    CoordinatorLog log = logs.open(partition, leaderEpoch);
    if (log != null) {
      var shard = new Shard(leaderEpoch, log, settings, clock);
      shards.put(partition.partition(), shard);
      background.execute(
          () -> {
            shard.load(partition);
            forgetDeletedTopics(shard);
          });
    }
  }

  private void forgetDeletedTopics(Shard shard) {
    shard.runOnAll((group, step) -> group.offsets().forgetDeletedTopics(cluster, step));
  }

  public void expireOffsets() {
    shards.values().stream()
        .filter(shard -> shard.loaded().isDone())
        .forEach(shard -> shard.runOnAll(Group::expireOffsets));
  }

  /**
   * Ordinary members always fit. Large ones share an allowance, as they outlive their connections.
   */
  public boolean hasRoomForMember(long metadataBytes) {
    return metadataBytes <= ORDINARY_METADATA_BYTES
        || metadataBytes + shards.values().stream().mapToLong(Shard::metadataBytes).sum()
            <= MAX_METADATA_BYTES;
  }

  public boolean coordinates(String groupId) {
    return shardOf(groupId) != null;
  }

  private @Nullable Shard shardOf(String groupId) {
    Topic topic = cluster.topic(Topic.CONSUMER_OFFSETS);
    return topic == null ? null : shards.get(home(groupId, topic).index());
  }

  /** Lets {@code event} happen to a group, which is blank if it does not exist. */
  public <R> CompletableFuture<R> submit(
      String groupId, Function<ErrorCode, R> refusal, Event<R> event) {
    var reply = new Reply<>(refusal);
    Shard shard = shardOf(groupId);
    if (shard == null) {
      reply.refuse(NOT_COORDINATOR);
      return reply.future();
    }
    return whenLoaded(shard)
        .thenCompose(
            error -> {
              if (error != NONE) {
                reply.refuse(error);
              } else if (!shard.run(groupId, (group, step) -> event.happen(group, reply, step))) {
                reply.refuse(NOT_COORDINATOR);
              }
              return reply.future();
            });
  }

  /** Lists the groups of every shard, or gives the error of one that is not ready. */
  public CompletableFuture<ListGroupsResponse> list() {
    List<Shard> all = List.copyOf(shards.values());
    return Futures.all(all.stream().map(this::whenLoaded).toList())
        .thenApply(
            errors -> {
              ErrorCode error =
                  errors.contains(COORDINATOR_LOAD_IN_PROGRESS)
                      ? COORDINATOR_LOAD_IN_PROGRESS
                      : NONE;
              List<ListedGroup> groups =
                  all.stream().flatMap(shard -> shard.list().stream()).toList();
              return new ListGroupsResponse()
                  .errorCode(error)
                  .groups(error == NONE ? groups : List.of());
            });
  }

  private CompletableFuture<ErrorCode> whenLoaded(Shard shard) {
    if (shard.loaded().isDone()) {
      return shard.loaded();
    }
    CompletableFuture<ErrorCode> held = shard.loaded().copy();
    Clock.Timer timer = clock.schedule(HOLD_MS, () -> held.complete(COORDINATOR_LOAD_IN_PROGRESS));
    return held.whenComplete((error, failure) -> timer.cancel());
  }

  public void close() {
    shards.values().forEach(Shard::close);
  }
}
