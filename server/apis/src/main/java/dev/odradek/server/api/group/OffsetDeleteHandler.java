package dev.odradek.server.api.group;

import static dev.odradek.metadata.security.AclOperation.DELETE;
import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.metadata.Cluster;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.OffsetDeleteRequest;
import dev.odradek.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import dev.odradek.protocol.message.OffsetDeleteResponse;
import dev.odradek.protocol.message.OffsetDeleteResponse.OffsetDeleteResponsePartition;
import dev.odradek.protocol.message.OffsetDeleteResponse.OffsetDeleteResponseTopic;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** OffsetDelete, v0. */
record OffsetDeleteHandler(Cluster cluster, GroupCoordinator groups)
    implements ApiHandler<OffsetDeleteRequest> {
  @Override
  public CompletableFuture<OffsetDeleteResponse> handle(
      RequestContext context, OffsetDeleteRequest request) {
    if (!context.authorize(DELETE, GROUP, request.groupId())) {
      return completedFuture(errorResponse(GROUP_AUTHORIZATION_FAILED));
    }
    if (request.groupId().isEmpty()) {
      return completedFuture(errorResponse(INVALID_GROUP_ID));
    }
    Set<String> unauthorized =
        request.topics().stream()
            .map(OffsetDeleteRequestTopic::name)
            .filter(name -> !context.authorize(READ, TOPIC, name))
            .collect(toSet());
    Set<TopicPartition> known =
        request.topics().stream()
            .filter(topic -> !unauthorized.contains(topic.name()))
            .flatMap(OffsetDeleteHandler::partitionsOf)
            .filter(name -> cluster.snapshot().partition(name.topic(), name.partition()) != null)
            .collect(toSet());
    return groups.submit(
        request.groupId(),
        OffsetDeleteHandler::errorResponse,
        (group, pending, operation) -> {
          Set<TopicPartition> stillSubscribed = new HashSet<>();
          ErrorCode error = group.deleteOffsets(known, stillSubscribed, operation);
          Map<TopicPartition, ErrorCode> errors = new HashMap<>();
          known.forEach(name -> errors.put(name, NONE));
          stillSubscribed.forEach(name -> errors.put(name, GROUP_SUBSCRIBED_TO_TOPIC));
          operation.respond(
              pending,
              error != NONE
                  ? errorResponse(error)
                  : buildResponse(
                      request,
                      name ->
                          errors.getOrDefault(
                              name,
                              unauthorized.contains(name.topic())
                                  ? TOPIC_AUTHORIZATION_FAILED
                                  : UNKNOWN_TOPIC_OR_PARTITION)));
        });
  }

  private static Stream<TopicPartition> partitionsOf(OffsetDeleteRequestTopic topic) {
    return topic.partitions().stream()
        .map(each -> new TopicPartition(topic.name(), each.partitionIndex()));
  }

  private static OffsetDeleteResponse errorResponse(ErrorCode error) {
    return new OffsetDeleteResponse().errorCode(error);
  }

  private static OffsetDeleteResponse buildResponse(
      OffsetDeleteRequest request, Function<TopicPartition, ErrorCode> errorOf) {
    List<OffsetDeleteResponseTopic> topics = new ArrayList<>();
    for (OffsetDeleteRequestTopic topic : request.topics()) {
      topics.add(
          new OffsetDeleteResponseTopic()
              .name(topic.name())
              .partitions(
                  partitionsOf(topic)
                      .map(
                          name ->
                              new OffsetDeleteResponsePartition()
                                  .partitionIndex(name.partition())
                                  .errorCode(errorOf.apply(name)))
                      .toList()));
    }
    return new OffsetDeleteResponse().topics(topics);
  }
}
