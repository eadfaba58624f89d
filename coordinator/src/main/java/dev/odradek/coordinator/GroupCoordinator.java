package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.GroupSettings;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsResponse;
import dev.odradek.protocol.record.Marker;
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
  public interface Event<R> {
    void happen(Group group, Reply<R> reply, Step step);
  }

  private final Budget budget;
  private final Shards<GroupShard> shards;
  private volatile ClusterSnapshot cluster = ClusterSnapshot.empty("");

  public GroupCoordinator(Premises premises, GroupSettings settings, Executor workers) {
    budget =
        new Budget(
            premises.heapBytes() / 4,
            "groups and their offsets",
            "Delete groups that are not in use",
            premises.clock());
    var surroundings = new Surroundings(settings, () -> cluster, workers);
    shards =
        new Shards<>(
            Topic.CONSUMER_OFFSETS,
            premises,
            budget,
            (log, epoch, onFailure) ->
                new GroupShard(log, surroundings, premises, budget, onFailure));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    boolean lostTopics = !snapshot.topicsDeletedSince(cluster).isEmpty();
    cluster = snapshot;
    shards.follow(snapshot);
    if (lostTopics) {
      shards.all().forEach(GroupShard::forgetDeletedTopics);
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
    shards.all().forEach(shard -> shard.runOnAll(Group::expireOffsets));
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
    return shards.holds(groupId);
  }

  /** Lets {@code event} happen to a group, which is blank if it does not exist. */
  public <R> CompletableFuture<R> submit(
      String groupId, Function<ErrorCode, R> refusal, Event<R> event) {
    return shards.use(
        shards.homeOf(groupId),
        refusal,
        shard -> {
          var reply = new Reply<>(refusal);
          ErrorCode error = shard.run(groupId, (group, step) -> event.happen(group, reply, step));
          if (error != NONE) {
            reply.refuse(error);
          }
          return reply.future();
        });
  }

  /**
   * Looks at a group as it is now, without waiting for its records to be replicated. Empty if it is
   * not here.
   */
  public <R> CompletableFuture<Optional<R>> peek(String groupId, Function<Group, R> look) {
    return submit(
        groupId,
        error -> Optional.empty(),
        (group, reply, step) ->
            reply
                .future()
                .complete(group.exists() ? Optional.of(look.apply(group)) : Optional.empty()));
  }

  /**
   * Ends a transaction in a partition of the offsets topic. The errors are those of any other
   * partition.
   */
  public CompletableFuture<ErrorCode> write(int partition, Marker marker) {
    return shards.use(partition, error -> NOT_LEADER_OR_FOLLOWER, shard -> shard.write(marker));
  }

  /** Lists the groups of every shard, or gives the error of one that is not ready. */
  public CompletableFuture<ListGroupsResponse> list() {
    return shards
        .whenAllLoaded()
        .thenApply(
            error ->
                new ListGroupsResponse()
                    .errorCode(error)
                    .groups(
                        error == NONE
                            ? shards.all().flatMap(shard -> shard.list().stream()).toList()
                            : List.of()));
  }

  public void close() {
    shards.close();
  }
}
