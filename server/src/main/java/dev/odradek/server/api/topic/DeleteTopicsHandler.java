package dev.odradek.server.api.topic;

import static dev.odradek.metadata.access.Operation.DELETE;
import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.TOPIC_DELETION_DISABLED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.admin.TopicAdmin;
import dev.odradek.metadata.admin.TopicResult;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import dev.odradek.protocol.message.DeleteTopicsResponse;
import dev.odradek.protocol.message.DeleteTopicsResponse.DeletableTopicResult;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** DeleteTopics, v0-6. v5 adds messages; v6 may name topics by id. */
public record DeleteTopicsHandler(TopicAdmin admin, boolean isEnabled)
    implements ApiHandler<DeleteTopicsRequest> {
  private record Target(@Nullable String name, Uuid id) {}

  @Override
  public CompletableFuture<DeleteTopicsResponse> handle(
      Caller caller, DeleteTopicsRequest request) {
    Map<Target, Long> mentions =
        Stream.concat(
                request.topicNames().stream().map(name -> new Target(name, Uuid.ZERO)),
                request.topics().stream()
                    .map((DeleteTopicState each) -> new Target(each.name(), each.topicId())))
            .collect(groupingBy(target -> target, LinkedHashMap::new, counting()));
    List<DeletableTopicResult> answers = new ArrayList<>();
    List<Topic> topics = new ArrayList<>();
    mentions.forEach(
        (target, count) -> {
          try {
            topics.add(find(target, count, caller));
          } catch (Refusal refusal) {
            answers.add(describe(target, TopicResult.refused(refusal)));
          }
        });
    return admin
        .delete(topics)
        .thenApply(
            results -> {
              for (int i = 0; i < topics.size(); i++) {
                answers.add(
                    describe(new Target(topics.get(i).name(), topics.get(i).id()), results.get(i)));
              }
              return new DeleteTopicsResponse().responses(answers);
            });
  }

  private Topic find(Target target, long mentions, Caller caller) throws Refusal {
    if (!isEnabled) {
      throw new Refusal(
          caller.version() < 3 ? INVALID_REQUEST : TOPIC_DELETION_DISABLED,
          "Topics cannot be deleted while delete.topic.enable is false.");
    }
    String name = target.name();
    if (mentions > 1 || (name == null) == target.id().equals(Uuid.ZERO)) {
      throw new Refusal(INVALID_REQUEST, "Name each topic once, by either its name or its id.");
    }
    ClusterSnapshot snapshot = admin.cluster().snapshot();
    Topic topic = name == null ? snapshot.topic(target.id()) : snapshot.topic(name);
    if (topic == null && name != null && snapshot.flaws().containsKey(name)) {
      topic = new Topic(name, snapshot.idOf(name), List.of(), Map.of(), 0);
    }
    String known = topic == null ? name : topic.name();
    if (known != null && !caller.hasOnCluster(DELETE)) {
      caller.require(topic == null ? DESCRIBE : DELETE, TOPIC, known);
    }
    if (topic == null) {
      throw new Refusal(
          name == null ? UNKNOWN_TOPIC_ID : UNKNOWN_TOPIC_OR_PARTITION,
          "This topic does not exist.");
    }
    if (topic.name().equals(Topic.TRANSACTION_STATE)) {
      throw new Refusal(INVALID_REQUEST, "Without this topic, open transactions would never end.");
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
