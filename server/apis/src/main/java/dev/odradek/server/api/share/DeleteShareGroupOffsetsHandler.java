package dev.odradek.server.api.share;

import static dev.odradek.metadata.security.AclOperation.DELETE;
import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.message.DeleteShareGroupOffsetsRequest;
import dev.odradek.protocol.message.DeleteShareGroupOffsetsResponse;
import dev.odradek.protocol.message.DeleteShareGroupOffsetsResponse.DeleteShareGroupOffsetsResponseTopic;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** DeleteShareGroupOffsets, v0. */
record DeleteShareGroupOffsetsHandler(Cluster cluster, ShareGroupOffsets offsets)
    implements ApiHandler<DeleteShareGroupOffsetsRequest> {
  @Override
  public CompletableFuture<DeleteShareGroupOffsetsResponse> handle(
      RequestContext context, DeleteShareGroupOffsetsRequest request) {
    String groupId = request.groupId();
    try {
      ShareRequests.requireChangeable(groupId, DELETE, context, cluster);
    } catch (ApiException rejection) {
      return completedFuture(
          new DeleteShareGroupOffsetsResponse()
              .errorCode(rejection.error())
              .errorMessage(rejection.getMessage()));
    }
    return offsets
        .beginChange(groupId, null)
        .thenCompose(
            found ->
                Futures.all(
                        request.topics().stream()
                            .filter(topic -> found.error() == NONE)
                            .map(
                                topic ->
                                    delete(context, groupId, topic.topicName(), found.topics()))
                            .toList())
                    .thenApply(
                        topics ->
                            new DeleteShareGroupOffsetsResponse()
                                .errorCode(found.error())
                                .errorMessage(found.message())
                                .responses(topics)));
  }

  private CompletableFuture<DeleteShareGroupOffsetsResponseTopic> delete(
      RequestContext context, String groupId, String name, List<Topic> groupTopics) {
    var result = new DeleteShareGroupOffsetsResponseTopic().topicName(name);
    if (!context.authorize(READ, TOPIC, name)) {
      return completedFuture(result.errorCode(TOPIC_AUTHORIZATION_FAILED));
    }
    return groupTopics.stream()
        .filter(topic -> topic.name().equals(name))
        .findAny()
        .map(
            topic ->
                offsets
                    .delete(groupId, topic)
                    .thenApply(error -> result.topicId(topic.id()).errorCode(error)))
        .orElseGet(
            () ->
                completedFuture(
                    result
                        .errorCode(UNKNOWN_TOPIC_OR_PARTITION)
                        .errorMessage("The group has no offsets for " + quote(name) + ".")));
  }
}
