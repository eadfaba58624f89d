package dev.odradek.server.api.share;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest;
import dev.odradek.protocol.message.AlterShareGroupOffsetsRequest.AlterShareGroupOffsetsRequestTopic;
import dev.odradek.protocol.message.AlterShareGroupOffsetsResponse;
import dev.odradek.protocol.message.AlterShareGroupOffsetsResponse.AlterShareGroupOffsetsResponsePartition;
import dev.odradek.protocol.message.AlterShareGroupOffsetsResponse.AlterShareGroupOffsetsResponseTopic;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** AlterShareGroupOffsets, v0. It creates a group that does not exist. */
record AlterShareGroupOffsetsHandler(Cluster cluster, ShareGroupOffsets offsets)
    implements ApiHandler<AlterShareGroupOffsetsRequest> {
  @Override
  public CompletableFuture<AlterShareGroupOffsetsResponse> handle(
      RequestContext context, AlterShareGroupOffsetsRequest request) {
    String groupId = request.groupId();
    try {
      ShareRequests.requireChangeable(groupId, READ, context, cluster);
    } catch (ApiException rejection) {
      return completedFuture(
          new AlterShareGroupOffsetsResponse()
              .errorCode(rejection.error())
              .errorMessage(rejection.getMessage()));
    }
    ClusterSnapshot snapshot = cluster.snapshot();
    Set<String> authorized =
        request.topics().stream()
            .map(AlterShareGroupOffsetsRequestTopic::topicName)
            .filter(name -> context.authorize(READ, TOPIC, name))
            .collect(toSet());
    return offsets
        .beginChange(
            groupId,
            authorized.stream().sorted().map(snapshot::topic).filter(Objects::nonNull).toList())
        .thenCompose(
            found ->
                Futures.all(
                        request.topics().stream()
                            .filter(topic -> found.error() == NONE)
                            .map(
                                topic ->
                                    alter(
                                        groupId,
                                        topic,
                                        authorized.contains(topic.topicName()),
                                        snapshot))
                            .toList())
                    .thenApply(
                        topics ->
                            new AlterShareGroupOffsetsResponse()
                                .errorCode(found.error())
                                .errorMessage(found.message())
                                .responses(topics)));
  }

  private CompletableFuture<AlterShareGroupOffsetsResponseTopic> alter(
      String groupId,
      AlterShareGroupOffsetsRequestTopic requested,
      boolean isAuthorized,
      ClusterSnapshot snapshot) {
    Topic topic = isAuthorized ? snapshot.topic(requested.topicName()) : null;
    return Futures.all(
            requested.partitions().stream()
                .map(
                    each ->
                        (topic == null || topic.partition(each.partitionIndex()) == null
                                ? completedFuture(
                                    isAuthorized
                                        ? UNKNOWN_TOPIC_OR_PARTITION
                                        : TOPIC_AUTHORIZATION_FAILED)
                                : offsets.reset(
                                    groupId, topic, each.partitionIndex(), each.startOffset()))
                            .thenApply(
                                error ->
                                    new AlterShareGroupOffsetsResponsePartition()
                                        .partitionIndex(each.partitionIndex())
                                        .errorCode(error)))
                .toList())
        .thenApply(
            partitions ->
                new AlterShareGroupOffsetsResponseTopic()
                    .topicName(requested.topicName())
                    .topicId(topic == null ? Uuid.ZERO : topic.id())
                    .partitions(partitions));
  }
}
