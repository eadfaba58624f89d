package dev.odradek.server.api.topic;

import static dev.odradek.metadata.security.AclOperation.DELETE;
import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.TOPIC_DELETION_DISABLED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import dev.odradek.protocol.message.DeleteTopicsResponse;
import dev.odradek.protocol.message.DeleteTopicsResponse.DeletableTopicResult;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** DeleteTopics, v0-6. v5 adds error messages; v6 can name topics by id. */
record DeleteTopicsHandler(TopicAdmin admin, boolean isEnabled)
    implements ApiHandler<DeleteTopicsRequest> {
  private record Target(@Nullable String name, Uuid id) {}

  @Override
  public CompletableFuture<DeleteTopicsResponse> handle(
      RequestContext context, DeleteTopicsRequest request) {
    Map<Target, Long> occurrences =
        Stream.concat(
                request.topicNames().stream().map(name -> new Target(name, Uuid.ZERO)),
                request.topics().stream()
                    .map((DeleteTopicState each) -> new Target(each.name(), each.topicId())))
            .collect(groupingBy(target -> target, LinkedHashMap::new, counting()));
    List<DeletableTopicResult> responses = new ArrayList<>();
    List<Topic> topics = new ArrayList<>();
    occurrences.forEach(
        (target, count) -> {
          try {
            topics.add(find(target, count, context));
          } catch (ApiException rejection) {
            responses.add(describe(target, TopicResult.rejected(rejection)));
          }
        });
    return admin
        .delete(topics)
        .thenApply(
            results -> {
              for (int i = 0; i < topics.size(); i++) {
                responses.add(
                    describe(new Target(topics.get(i).name(), topics.get(i).id()), results.get(i)));
              }
              return new DeleteTopicsResponse().responses(responses);
            });
  }

  private Topic find(Target target, long occurrences, RequestContext context) throws ApiException {
    if (!isEnabled) {
      throw new ApiException(
          context.version() < 3 ? INVALID_REQUEST : TOPIC_DELETION_DISABLED,
          "Topics cannot be deleted while delete.topic.enable is false.");
    }
    String name = target.name();
    if (occurrences > 1 || (name == null) == target.id().equals(Uuid.ZERO)) {
      throw new ApiException(
          INVALID_REQUEST, "Name each topic once, by either its name or its id.");
    }
    ClusterSnapshot snapshot = admin.cluster().snapshot();
    Topic topic = name == null ? snapshot.topic(target.id()) : snapshot.topic(name);
    if (topic == null && name != null && snapshot.metadataErrors().containsKey(name)) {
      topic = new Topic(name, snapshot.topicId(name), List.of(), Map.of(), 0);
    }
    String knownName = topic == null ? name : topic.name();
    if (knownName != null && !context.isPermittedOnCluster(DELETE)) {
      context.authorizeOrThrow(topic == null ? DESCRIBE : DELETE, TOPIC, knownName);
    }
    if (topic == null) {
      throw new ApiException(
          name == null ? UNKNOWN_TOPIC_ID : UNKNOWN_TOPIC_OR_PARTITION,
          "This topic does not exist.");
    }
    if (topic.name().equals(Topic.TRANSACTION_STATE)) {
      throw new ApiException(
          INVALID_REQUEST, "Without this topic, open transactions would never end.");
    }
    return topic;
  }

  private static DeletableTopicResult describe(Target target, TopicResult result) {
    return new DeletableTopicResult()
        .name(target.name())
        .topicId(target.id())
        .errorCode(result.error())
        .errorMessage(result.message());
  }
}
