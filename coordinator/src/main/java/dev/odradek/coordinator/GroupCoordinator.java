package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.record.TxnMarker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Brings each group's requests to the shard that holds it. */
public final class GroupCoordinator implements ClusterListener {
  private static final int ORDINARY_METADATA_BYTES = 16 << 10;
  private static final int MAX_METADATA_BYTES = 64 << 20;

  /** Something that a request does to its group. */
  public interface GroupAction<R> {
    void run(Group group, PendingResponse<R> pending, GroupOperation operation);
  }

  private final CoordinatorBudget budget;
  private final CoordinatorRuntime<GroupShard> runtime;
  private volatile ClusterSnapshot cluster = ClusterSnapshot.empty("");

  public GroupCoordinator(
      CoordinatorContext context, GroupCoordinatorConfig config, Executor workers) {
    budget =
        new CoordinatorBudget(
            context.heapBytes() / 4,
            "groups and their offsets",
            "Delete groups that are not in use",
            context.clock());
    var groupContext = new GroupContext(config, () -> cluster, workers);
    runtime =
        new CoordinatorRuntime<>(
            Topic.CONSUMER_OFFSETS,
            context,
            budget,
            (log, epoch, onFailure) ->
                new GroupShard(log, groupContext, context, budget, onFailure));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    boolean wereTopicsDeleted = !snapshot.topicsDeletedSince(cluster).isEmpty();
    cluster = snapshot;
    runtime.onChange(snapshot);
    if (wereTopicsDeleted) {
      runtime.all().forEach(GroupShard::deleteOffsetsOfDeletedTopics);
    }
  }

  /**
   * The snapshot that the groups follow, which may be one ahead of the cluster's. It has the topic
   * of every offset that a loaded shard holds, unless that topic has been deleted.
   */
  public ClusterSnapshot snapshot() {
    return cluster;
  }

  public void expireOffsets() {
    runtime.all().forEach(shard -> shard.runOnAll(Group::expireOffsets));
  }

  /**
   * Large members get only a part of the budget, so that a few cannot keep the ordinary ones out.
   */
  public boolean hasRoomForMember(long metadataBytes) {
    return metadataBytes <= ORDINARY_METADATA_BYTES
        || metadataBytes + budget.activeBytes()
            <= Math.min(MAX_METADATA_BYTES, budget.limitBytes() / 2);
  }

  public boolean coordinates(String groupId) {
    return runtime.coordinates(groupId);
  }

  /** Lets {@code action} happen to a group, which is blank if it does not exist. */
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
   * Looks at a group as it is now, without waiting for its records to be replicated. Empty if it is
   * not here.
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
   * Ends a transaction in a partition of the offsets topic. The errors are those of any other
   * partition.
   */
  public CompletableFuture<ErrorCode> writeMarker(int partition, TxnMarker marker) {
    return runtime.withShard(
        partition, error -> NOT_LEADER_OR_FOLLOWER, shard -> shard.writeMarker(marker));
  }

  /** Lists the groups of every shard, or gives the error of one that is not ready. */
  public CompletableFuture<ListGroupsResponse> list() {
    return runtime
        .whenAllLoaded()
        .thenApply(
            error ->
                new ListGroupsResponse()
                    .errorCode(error)
                    .groups(
                        error == NONE
                            ? runtime.all().flatMap(shard -> shard.list().stream()).toList()
                            : List.of()));
  }

  public void close() {
    runtime.close();
  }
}
