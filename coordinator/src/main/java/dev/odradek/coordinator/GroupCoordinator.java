package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.CoordinatorLookups;
import dev.odradek.coordinator.membership.GroupClient;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.coordinator.runtime.CoordinatorRuntime;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.record.TxnMarker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The entry point for requests about groups and committed offsets. It finds the partition of {@code
 * __consumer_offsets} that holds a group, and runs the request in that partition's {@link
 * GroupShard}. Kafka's counterpart is {@code GroupCoordinatorService}.
 */
public final class GroupCoordinator implements ClusterListener {
  private static final int ORDINARY_METADATA_BYTES = 16 << 10;
  private static final int MAX_METADATA_BYTES = 64 << 20;

  /** What a request does to its group. It runs under the shard's lock, so it must not block. */
  public interface GroupAction<R> {
    void run(Group group, PendingResponse<R> pending, GroupOperation operation);
  }

  private final CoordinatorBudget budget;
  private final CoordinatorRuntime<GroupRecord, GroupShard> runtime;
  private final CoordinatorLookups lookups = new CoordinatorLookups();
  private final Clock clock;
  private volatile ClusterSnapshot cluster = ClusterSnapshot.empty("");

  public GroupCoordinator(
      CoordinatorContext context, GroupCoordinatorConfig config, Executor workers) {
    budget =
        new CoordinatorBudget(
            context.heapBytes() / 4,
            "groups and their offsets",
            "Delete groups that are not in use",
            context.clock());
    clock = context.clock();
    var groupContext = new GroupContext(config, () -> cluster, workers, lookups);
    runtime =
        new CoordinatorRuntime<>(
            Topic.CONSUMER_OFFSETS,
            context,
            budget,
            shardRuntime -> new GroupShard(shardRuntime, groupContext, budget));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    boolean wereTopicsDeleted = !snapshot.topicsDeletedSince(cluster).isEmpty();
    cluster = snapshot;
    runtime.onChange(snapshot);
    if (wereTopicsDeleted) {
      runtime.loadedShards().forEach(GroupShard::deleteOffsetsOfDeletedTopics);
    }
  }

  /**
   * Returns the snapshot that the groups use, which may be one ahead of the one that clients see.
   * It has the topic of every offset in a loaded shard, unless that topic has been deleted.
   */
  public ClusterSnapshot snapshot() {
    return cluster;
  }

  /** Passes each loaded group to the reader, under its shard's lock. It must change nothing. */
  public void readAll(Consumer<Group> reader) {
    runtime.loadedShards().forEach(shard -> shard.readAll(reader));
  }

  public void expireOffsets() {
    runOnAll(Group::expireOffsets);
  }

  public void runOnAll(BiConsumer<Group, GroupOperation> action) {
    runtime.loadedShards().forEach(shard -> shard.runOnAll(action));
  }

  /**
   * Returns true if a member with this much protocol metadata may join. Members with unusually
   * large metadata get only a part of the budget, so that a few of them cannot keep ordinary
   * members out.
   */
  public boolean hasRoomForMember(long metadataBytes) {
    return metadataBytes <= ORDINARY_METADATA_BYTES
        || metadataBytes + budget.activeBytes()
            <= Math.min(MAX_METADATA_BYTES, budget.limitBytes() / 2);
  }

  public boolean coordinates(String groupId) {
    return runtime.coordinates(groupId);
  }

  /**
   * Notes that the client has been told which broker coordinates the group, and may join it next.
   */
  public void onLookup(String groupId, GroupClient client, BooleanSupplier isConnected) {
    if (coordinates(groupId)) {
      lookups.add(groupId, client, isConnected, clock.monotonicMs());
    }
  }

  /** Like {@link #submit(String, Function, GroupAction)}, for a request that a client has sent. */
  public <R> CompletableFuture<R> submit(
      String groupId,
      GroupClient client,
      Function<ErrorCode, R> errorResponse,
      GroupAction<R> action) {
    return submit(
        groupId,
        errorResponse,
        (group, pending, operation) -> {
          // Under the shard's lock, the group cannot see the client as neither expected nor joined.
          lookups.settle(groupId, client, operation.nowMs());
          action.run(group, pending, operation);
        });
  }

  /**
   * Runs {@code action} on a group. A group that does not exist is passed as a blank one.
   *
   * @param errorResponse builds the response for an error, such as {@code NOT_COORDINATOR}
   */
  public <R> CompletableFuture<R> submit(
      String groupId, Function<ErrorCode, R> errorResponse, GroupAction<R> action) {
    return runtime.withShard(
        runtime.partitionFor(groupId),
        errorResponse,
        shard -> {
          var pending = new PendingResponse<>(errorResponse);
          ErrorCode error =
              shard.run(groupId, (group, operation) -> action.run(group, pending, operation));
          if (error != NONE) {
            pending.fail(error);
          }
          return pending.future();
        });
  }

  /**
   * Reads a group's state without waiting for its records to be committed. The result is empty if
   * the group does not exist or this broker cannot serve it.
   */
  public <R> CompletableFuture<Optional<R>> peek(String groupId, Function<Group, R> reader) {
    return submit(
        groupId,
        error -> Optional.empty(),
        (group, pending, operation) ->
            pending
                .future()
                .complete(group.exists() ? Optional.of(reader.apply(group)) : Optional.empty()));
  }

  /**
   * Writes a transaction marker to a partition of {@code __consumer_offsets}, which commits or
   * drops the offsets sent in that transaction. The errors are those of WriteTxnMarkers for any
   * other partition.
   */
  public CompletableFuture<ErrorCode> writeMarker(int partition, TxnMarker marker) {
    return runtime.withShard(
        partition, error -> NOT_LEADER_OR_FOLLOWER, shard -> shard.writeMarker(marker));
  }

  /**
   * Lists the groups of every loaded shard, or fails with {@code COORDINATOR_LOAD_IN_PROGRESS} if
   * one is still loading after a short wait.
   */
  public CompletableFuture<ListGroupsResponse> list() {
    return runtime
        .whenAllLoaded()
        .thenApply(
            error ->
                new ListGroupsResponse()
                    .errorCode(error)
                    .groups(
                        error == NONE
                            ? runtime
                                .loadedShards()
                                .flatMap(shard -> shard.list().stream())
                                .toList()
                            : List.of()));
  }

  public void close() {
    runtime.close();
  }
}
