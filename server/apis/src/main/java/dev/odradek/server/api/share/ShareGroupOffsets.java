package dev.odradek.server.api.share;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.ShareGroup;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.ListOffsetsRequest;
import dev.odradek.protocol.message.ListOffsetsResponse;
import dev.odradek.replica.Partition;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads, resets and deletes a share group's delivery state, on the group's coordinator. A change
 * needs the group to be empty. A member that joins while one is under way finds its partitions
 * fenced, and loads them again.
 */
public record ShareGroupOffsets(
    ShareDependencies broker, ShareStateClient state, InterBrokerConnectionPool connections) {
  private static final String NOT_EMPTY = "The group has members. Stop them first.";

  /** An error for the whole group, or else the topics for which it may have state. */
  public record GroupTopics(ErrorCode error, @Nullable String message, List<Topic> topics) {
    static GroupTopics failed(ErrorCode error) {
      return new GroupTopics(error, null, List.of());
    }
  }

  /**
   * How far a group has got in one partition. The offset and the lag are -1 if they are not known.
   */
  public record Progress(ErrorCode error, long startOffset, long lag) {}

  static String notFoundMessage(String groupId, Group group) {
    return group.exists()
        ? "Group %s is of the type %s, and not a share group."
            .formatted(quote(groupId), group.members().asListedGroup().groupType())
        : "There is no share group " + quote(groupId) + ".";
  }

  private GroupTopics topicsOf(ShareGroup group) {
    ClusterSnapshot cluster = broker.groups().snapshot();
    return new GroupTopics(
        NONE,
        null,
        group.store().topicIds().stream()
            .map(cluster::topic)
            .filter(Objects::nonNull)
            .sorted(Comparator.comparing(Topic::name))
            .toList());
  }

  /** Returns the group's topics, which are none for a group that is not a share group. */
  public CompletableFuture<GroupTopics> topics(String groupId) {
    return broker
        .groups()
        .submit(
            groupId,
            GroupTopics::failed,
            (group, pending, operation) ->
                operation.respond(
                    pending,
                    group.members() instanceof ShareGroup share
                        ? topicsOf(share)
                        : GroupTopics.failed(NONE)));
  }

  /**
   * Returns the topics of an empty share group, after it has got those in {@code added}. Null adds
   * none, and requires that the group exists.
   */
  CompletableFuture<GroupTopics> beginChange(String groupId, @Nullable List<Topic> added) {
    return broker
        .groups()
        .submit(
            groupId,
            GroupTopics::failed,
            (group, pending, operation) -> {
              ShareGroup share = group.asShareGroup();
              if (share == null || (added == null && !share.exists())) {
                operation.respond(
                    pending,
                    new GroupTopics(
                        GROUP_ID_NOT_FOUND, notFoundMessage(groupId, group), List.of()));
              } else if (!share.isEmpty()) {
                operation.respond(pending, new GroupTopics(NON_EMPTY_GROUP, NOT_EMPTY, List.of()));
              } else if (added != null
                  && !share.exists()
                  && !operation.growthLimit().allows(1, 0)) {
                operation.respond(
                    pending,
                    new GroupTopics(
                        POLICY_VIOLATION,
                        "The broker's heap has no room for another group.",
                        List.of()));
              } else {
                if (added != null && !added.isEmpty()) {
                  share.store().addTopics(added, operation);
                }
                operation.afterAppend(pending, () -> operation.respond(pending, topicsOf(share)));
              }
            });
  }

  CompletableFuture<ErrorCode> reset(String groupId, Topic topic, int partition, long startOffset) {
    return state
        .initialize(
            new SharePartitionKey(groupId, topic.id(), partition), Math.max(-1, startOffset), true)
        .thenApply(ShareStateResult::error);
  }

  /** Deletes the state of every partition of a topic, and then has the group forget the topic. */
  CompletableFuture<ErrorCode> delete(String groupId, Topic topic) {
    return Futures.all(
            topic.partitions().stream()
                .map(each -> state.delete(new SharePartitionKey(groupId, topic.id(), each.index())))
                .toList())
        .thenCompose(
            results -> {
              ErrorCode failure =
                  results.stream()
                      .map(ShareStateResult::error)
                      .filter(error -> error != NONE)
                      .findAny()
                      .orElse(NONE);
              return failure != NONE
                  ? completedFuture(failure)
                  : broker
                      .groups()
                      .submit(
                          groupId,
                          error -> error,
                          (group, pending, operation) -> {
                            if (group.members() instanceof ShareGroup share && share.isEmpty()) {
                              share.store().removeTopics(topic.id()::equals, operation);
                            }
                            operation.respond(pending, NONE);
                          });
            });
  }

  /** Deletes all the state of an empty share group, which DeleteGroups can then remove. */
  public CompletableFuture<ErrorCode> deleteAll(String groupId) {
    return beginChange(groupId, null)
        .thenCompose(
            found ->
                Futures.all(found.topics().stream().map(topic -> delete(groupId, topic)).toList())
                    .thenApply(
                        errors ->
                            errors.stream()
                                .filter(error -> error != NONE)
                                .findAny()
                                .orElse(found.error())));
  }

  public CompletableFuture<Progress> progress(String groupId, Topic topic, int partition) {
    return state
        .describe(new SharePartitionKey(groupId, topic.id(), partition))
        .thenCompose(
            stored ->
                stored.startOffset() < 0
                    ? completedFuture(new Progress(stored.error(), -1, -1))
                    : lookUp(topic, partition, OffsetLookup.EARLIEST)
                        .thenCombine(
                            lookUp(topic, partition, OffsetLookup.LATEST),
                            (start, end) ->
                                new Progress(
                                    NONE,
                                    Math.max(start, stored.startOffset()),
                                    start < 0 || end < 0 ? -1 : stored.lag(start, end))));
  }

  /** Completes with -1 if the partition's leader cannot tell. */
  private CompletableFuture<Long> lookUp(Topic topic, int partition, long time) {
    Partition replica = broker.replicas().find(new TopicPartition(topic.name(), partition));
    int leader = topic.partitions().get(partition).leaderAndIsr().leader();
    if (connections.isSelf(leader)) {
      return completedFuture(
          replica == null
              ? -1
              : OffsetLookup.find(replica, time, Partition.ANY_EPOCH, FetchIsolation.HIGH_WATERMARK)
                  .offset());
    }
    var request =
        new ListOffsetsRequest()
            .replicaId(-1)
            .topics(
                List.of(
                    new ListOffsetsRequest.ListOffsetsTopic()
                        .name(topic.name())
                        .partitions(
                            List.of(
                                new ListOffsetsRequest.ListOffsetsPartition()
                                    .partitionIndex(partition)
                                    .timestamp(time)))));
    return connections
        .send(leader, ApiKey.LIST_OFFSETS, request, ListOffsetsResponse.class)
        .thenApply(response -> response.topics().get(0).partitions().get(0).offset())
        .exceptionally(failure -> -1L);
  }
}
