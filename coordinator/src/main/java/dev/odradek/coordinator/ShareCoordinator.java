package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateRecord;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.ShareStateTable;
import dev.odradek.coordinator.delivery.ShareStateTable.Outcome;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.coordinator.runtime.CoordinatorRuntime;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Stores what share groups have been delivered. It finds the partition of {@code
 * __share_group_state} that holds a share partition, and runs the request in that partition's
 * {@link ShareStateShard}. {@link ShareStateTable} explains the rules.
 */
public final class ShareCoordinator implements ClusterListener {
  private final CoordinatorRuntime<ShareStateRecord, ShareStateShard> runtime;
  private final Clock clock;
  private final Supplier<CompletableFuture<ClusterSnapshot>> latestSnapshot;
  private final Executor executor;
  private volatile ClusterSnapshot cluster = ClusterSnapshot.empty("");

  /**
   * Creates a coordinator whose results complete on the executor, and so never under a shard's
   * lock.
   */
  public ShareCoordinator(
      CoordinatorContext context,
      Supplier<CompletableFuture<ClusterSnapshot>> latestSnapshot,
      Executor executor) {
    this.latestSnapshot = latestSnapshot;
    this.executor = executor;
    clock = context.clock();
    var budget =
        new CoordinatorBudget(
            context.heapBytes() / 16,
            "the delivery states of share groups",
            "Delete share groups that are not in use",
            clock);
    runtime =
        new CoordinatorRuntime<>(
            Topic.SHARE_GROUP_STATE,
            context,
            budget,
            shardRuntime -> new ShareStateShard(shardRuntime, budget, () -> cluster, executor));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    boolean wereTopicsDeleted = !snapshot.topicsDeletedSince(cluster).isEmpty();
    cluster = snapshot;
    runtime.onChange(snapshot);
    if (wereTopicsDeleted) {
      runtime.loadedShards().forEach(ShareStateShard::deleteStateOfDeletedTopics);
    }
  }

  /**
   * Reads a state. A leader gives its epoch, and takes the partition over. Any other reader gives
   * -1.
   */
  public CompletableFuture<ShareStateResult> read(SharePartitionKey key, int leaderEpoch) {
    return run(
            key,
            true,
            table ->
                leaderEpoch < 0
                    ? new Outcome(NONE, List.of())
                    : table.readAsLeader(key, leaderEpoch, clock.wallMs()))
        .thenCompose(
            result ->
                result.error() == FENCED_LEADER_EPOCH
                    ? readIfStillLeader(key, leaderEpoch)
                    : completedFuture(result));
  }

  /**
   * If the latest metadata lacks the epoch that has fenced a leader, it was restored from a backup,
   * and that leader is the only one.
   */
  private CompletableFuture<ShareStateResult> readIfStillLeader(
      SharePartitionKey key, int leaderEpoch) {
    ShareStateResult fenced = ShareStateResult.of(FENCED_LEADER_EPOCH);
    return latestSnapshot
        .get()
        .thenComposeAsync(
            snapshot -> {
              Topic topic = snapshot.topic(key.topicId());
              PartitionRegistration partition =
                  topic == null ? null : topic.partition(key.partition());
              return partition != null && partition.leaderAndIsr().leaderEpoch() == leaderEpoch
                  ? run(
                      key, true, table -> table.lowerLeaderEpoch(key, leaderEpoch, clock.wallMs()))
                  : completedFuture(fenced);
            },
            executor)
        .exceptionally(failure -> fenced);
  }

  public CompletableFuture<ShareStateResult> write(
      SharePartitionKey key,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      List<StateBatch> batches) {
    return run(
        key, false, table -> table.write(key, stateEpoch, leaderEpoch, startOffset, batches));
  }

  /** See {@link ShareStateTable#initialize}. */
  public CompletableFuture<ShareStateResult> initialize(
      SharePartitionKey key, long startOffset, boolean isReset) {
    return run(key, false, table -> table.initialize(key, startOffset, isReset, clock.wallMs()));
  }

  public CompletableFuture<ShareStateResult> delete(SharePartitionKey key) {
    return run(key, false, table -> table.delete(key));
  }

  private CompletableFuture<ShareStateResult> run(
      SharePartitionKey key, boolean returnsState, Function<ShareStateTable, Outcome> request) {
    return runtime.withShard(
        runtime.partitionFor(key.coordinatorKey()),
        ShareStateResult::of,
        shard -> shard.run(key, returnsState, request));
  }

  public void close() {
    runtime.close();
  }
}
