package dev.odradek.coordinator.runtime;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The runtime under every coordinator. It keeps a loaded {@link CoordinatorShard} for each
 * partition of the coordinator's internal topic that this broker leads.
 *
 * <p>A coordinator serves requests from memory, but its state has to survive a failover. So the
 * state is a function of the partition's log, and the log's replication does the rest. A key, such
 * as a group id, hashes to a partition, and that partition's leader is the key's coordinator.
 *
 * <ol>
 *   <li><b>Load.</b> When this broker becomes the leader, it replays the log into a new shard on a
 *       background thread. Requests wait up to {@link #MAX_WAIT_MS} for that, and then get {@code
 *       COORDINATOR_LOAD_IN_PROGRESS}.
 *   <li><b>Append and apply.</b> An operation runs under the shard's lock, in its {@link
 *       ShardRuntime}. Its records are appended to the log and then applied, by the code that a
 *       load uses. The next operation sees them at once, so operations do not wait for each other's
 *       replication.
 *   <li><b>Hold the response.</b> Memory is therefore ahead of the high watermark, and a failover
 *       may lose the difference. A response, even to a read, is held until all that was appended
 *       before it is committed. Only listings and the console skip that wait.
 *   <li><b>Unload.</b> A new leader epoch discards the shard, even if this broker is still the
 *       leader, because the log may have been truncated in between. Waiting requests get {@code
 *       NOT_COORDINATOR}.
 *   <li><b>Reload after a fault.</b> An operation that throws may have left memory different from
 *       the log. Its shard is discarded, as is one whose load fails. Requests get {@code
 *       COORDINATOR_NOT_AVAILABLE} until a new one is loaded, and other shards are not affected.
 * </ol>
 *
 * <p>The invariant is that a member or a producer is never told of stored state that the next
 * coordinator could lack. Kafka's class of this name rolls memory back when a write fails. Here a
 * record is applied only once it is in the local log, so there is nothing to roll back.
 *
 * @param <R> the records of the topic
 * @param <S> the shard
 */
public final class CoordinatorRuntime<R extends CoordinatorRecord, S extends CoordinatorShard<R>> {
  /**
   * How long a request waits in place of a retriable error, whose back-off would cost the client
   * more.
   */
  public static final long MAX_WAIT_MS = 500;

  private static final long RELOAD_AFTER_FAILED_LOAD_MS = 10_000;
  private static final long RELOAD_AFTER_FAILED_OPERATION_MS = 1000;
  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorRuntime.class);

  /**
   * This broker's leadership of a partition. The topic id counts, as a recreated topic's epochs
   * start again at 0.
   */
  private record Leadership(
      TopicPartition partition, Uuid topicId, int leaderEpoch, CoordinatorLog log) {}

  /** One attempt to load a shard and to run it. */
  private final class Attempt {
    final Leadership leadership;
    final ShardRuntime<R, S> shardRuntime;

    /**
     * Completes with {@code NONE} once the shard is in use, or with the error for those who waited.
     */
    final CompletableFuture<ErrorCode> loaded = new CompletableFuture<>();

    final AtomicBoolean hasFailed = new AtomicBoolean();

    Attempt(Leadership leadership) {
      this.leadership = leadership;
      shardRuntime =
          new ShardRuntime<>(
              leadership.log(),
              leadership.leaderEpoch(),
              context,
              budget,
              cause -> takeOffline(this, cause));
    }

    CompletableFuture<ErrorCode> whenLoaded() {
      return hasFailed.get()
          ? completedFuture(COORDINATOR_NOT_AVAILABLE)
          : Futures.within(MAX_WAIT_MS, context.clock(), loaded, COORDINATOR_LOAD_IN_PROGRESS);
    }
  }

  private final String topicName;
  private final CoordinatorContext context;
  private final CoordinatorBudget budget;
  private final Function<ShardRuntime<R, S>, S> newShard;
  private final Map<Integer, Attempt> byPartition = new ConcurrentHashMap<>();
  private final CoordinatorTimer reloadTimer;
  private volatile @Nullable Topic topic;

  /**
   * Creates a runtime, which loads nothing before {@link #onChange}.
   *
   * @param newShard creates an empty shard, for each load
   */
  public CoordinatorRuntime(
      String topicName,
      CoordinatorContext context,
      CoordinatorBudget budget,
      Function<ShardRuntime<R, S>, S> newShard) {
    this.topicName = topicName;
    this.context = context;
    this.budget = budget;
    this.newShard = newShard;
    reloadTimer = new CoordinatorTimer(context.clock(), index -> reload(Integer.parseInt(index)));
  }

  /** Unloads the shards whose leadership has ended, and starts to load those of new leaderships. */
  public void onChange(ClusterSnapshot snapshot) {
    Topic current = snapshot.topic(topicName);
    topic = current;
    Map.copyOf(byPartition)
        .forEach(
            (index, attempt) -> {
              PartitionRegistration partition = snapshot.partition(topicName, index);
              if (partition == null
                  || partition.leaderAndIsr().leaderEpoch() != attempt.leadership.leaderEpoch()
                  || !snapshot.topicId(topicName).equals(attempt.leadership.topicId())) {
                onResignation(index);
              }
            });
    List<PartitionRegistration> partitions = current == null ? List.of() : current.partitions();
    budget.setShare(
        partitions.stream().filter(this::isLedHere).count(),
        partitions.stream().filter(each -> each.replicas().contains(context.brokerId())).count());
    for (PartitionRegistration each : partitions) {
      if (isLedHere(each) && !byPartition.containsKey(each.index())) {
        onElection(
            new TopicPartition(topicName, each.index()),
            snapshot.topicId(topicName),
            each.leaderAndIsr().leaderEpoch());
      }
    }
  }

  private boolean isLedHere(PartitionRegistration partition) {
    return partition.leaderAndIsr().leader() == context.brokerId();
  }

  private void onElection(TopicPartition partition, Uuid topicId, int leaderEpoch) {
    CoordinatorLog log = context.logs().open(partition, leaderEpoch);
    if (log != null) {
      var attempt = new Attempt(new Leadership(partition, topicId, leaderEpoch, log));
      byPartition.put(partition.partition(), attempt);
      load(attempt);
    }
  }

  private void onResignation(int partition) {
    Attempt attempt = byPartition.remove(partition);
    reloadTimer.cancel(String.valueOf(partition));
    if (attempt != null) {
      attempt.shardRuntime.close();
      attempt.loaded.complete(NOT_COORDINATOR);
    }
  }

  private void load(Attempt attempt) {
    attempt
        .leadership
        .log()
        .whenReadable()
        .thenComposeAsync(
            readable -> attempt.shardRuntime.load(newShard.apply(attempt.shardRuntime)),
            context.background())
        .whenComplete(
            (done, failure) -> {
              if (failure == null) {
                attempt.loaded.complete(NONE);
              } else {
                takeOffline(attempt, requireNonNullElse(failure.getCause(), failure));
              }
            });
  }

  /**
   * Discards a shard that has failed, and schedules its reload. One that was already replaced is
   * ignored.
   */
  private void takeOffline(Attempt attempt, Throwable cause) {
    TopicPartition partition = attempt.leadership.partition();
    if (!attempt.equals(byPartition.get(partition.partition()))
        || attempt.hasFailed.getAndSet(true)) {
      return;
    }
    boolean wasLoading = attempt.loaded.complete(COORDINATOR_NOT_AVAILABLE);
    reloadTimer.scheduleNoLaterThan(
        String.valueOf(partition.partition()),
        context.clock().monotonicMs()
            + (wasLoading ? RELOAD_AFTER_FAILED_LOAD_MS : RELOAD_AFTER_FAILED_OPERATION_MS));
    attempt.shardRuntime.close();
    if (cause instanceof IOException || cause instanceof MalformedException) {
      LOG.error("What {} holds is offline until it can be read: {}", partition, cause.toString());
    } else {
      LOG.error(
          "The coordinator of {} failed in leader epoch {}. What it holds is offline until it has been loaded again",
          partition,
          attempt.leadership.leaderEpoch(),
          cause);
    }
  }

  /** Loads a failed shard again. The cause may be temporary, as a lack of file descriptors is. */
  private void reload(int partition) {
    Attempt failed = byPartition.get(partition);
    if (failed != null && failed.hasFailed.get()) {
      var attempt = new Attempt(failed.leadership);
      if (byPartition.replace(partition, failed, attempt)) {
        load(attempt);
      }
    }
  }

  /** Returns the partition that holds the key, or -1 if the topic does not exist yet. */
  public int partitionFor(String key) {
    Topic current = topic;
    return current == null ? -1 : current.partitionFor(key).index();
  }

  /** Returns true if this broker is the key's coordinator, whether or not its shard is loaded. */
  public boolean coordinates(String key) {
    return byPartition.containsKey(partitionFor(key));
  }

  public Stream<S> loadedShards() {
    return byPartition.values().stream()
        .flatMap(attempt -> Stream.ofNullable(attempt.shardRuntime.shard()));
  }

  /**
   * Passes the partition's shard to the action, after a short wait if it is loading.
   *
   * @param errorResponse builds the result if there is no shard to use
   */
  public <T> CompletableFuture<T> withShard(
      int partition,
      Function<ErrorCode, T> errorResponse,
      Function<S, CompletableFuture<T>> action) {
    Attempt attempt = byPartition.get(partition);
    if (attempt == null) {
      return completedFuture(errorResponse.apply(NOT_COORDINATOR));
    }
    return attempt
        .whenLoaded()
        .thenCompose(
            error -> {
              S shard = attempt.shardRuntime.shard();
              return error == NONE && shard != null
                  ? action.apply(shard)
                  : completedFuture(errorResponse.apply(error == NONE ? NOT_COORDINATOR : error));
            });
  }

  /**
   * Waits briefly for shards that are loading. The result is {@code NONE}, or {@code
   * COORDINATOR_LOAD_IN_PROGRESS} if one has not finished.
   */
  public CompletableFuture<ErrorCode> whenAllLoaded() {
    return Futures.all(byPartition.values().stream().map(Attempt::whenLoaded).toList())
        .thenApply(
            errors ->
                errors.contains(COORDINATOR_LOAD_IN_PROGRESS)
                    ? COORDINATOR_LOAD_IN_PROGRESS
                    : NONE);
  }

  public void close() {
    List.copyOf(byPartition.keySet()).forEach(this::onResignation);
  }
}
