package dev.odradek.server.api.group;

import static dev.odradek.metadata.access.Operation.DELETE;
import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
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
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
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
public record OffsetDeleteHandler(Cluster cluster, GroupCoordinator groups)
    implements ApiHandler<OffsetDeleteRequest> {
  @Override
  public CompletableFuture<OffsetDeleteResponse> handle(
      Caller caller, OffsetDeleteRequest request) {
    if (!caller.may(DELETE, GROUP, request.groupId())) {
      return completedFuture(refusal(GROUP_AUTHORIZATION_FAILED));
    }
    if (request.groupId().isEmpty()) {
      return completedFuture(refusal(INVALID_GROUP_ID));
    }
    Set<String> barred =
        request.topics().stream()
            .map(OffsetDeleteRequestTopic::name)
            .filter(name -> !caller.may(READ, TOPIC, name))
            .collect(toSet());
    Set<TopicPartition> known =
        request.topics().stream()
            .filter(topic -> !barred.contains(topic.name()))
            .flatMap(OffsetDeleteHandler::partitionsOf)
            .filter(name -> cluster.snapshot().partition(name.topic(), name.partition()) != null)
            .collect(toSet());
    return groups.submit(
        request.groupId(),
        OffsetDeleteHandler::refusal,
        (group, reply, step) -> {
          Set<TopicPartition> kept = new HashSet<>();
          ErrorCode error = group.deleteOffsets(known, kept, step);
          Map<TopicPartition, ErrorCode> outcomes = new HashMap<>();
          known.forEach(name -> outcomes.put(name, NONE));
          kept.forEach(name -> outcomes.put(name, GROUP_SUBSCRIBED_TO_TOPIC));
          step.answer(
              reply,
              error != NONE
                  ? refusal(error)
                  : answer(
                      request,
                      name ->
                          outcomes.getOrDefault(
                              name,
                              barred.contains(name.topic())
                                  ? TOPIC_AUTHORIZATION_FAILED
                                  : UNKNOWN_TOPIC_OR_PARTITION)));
        });
  }

  private static Stream<TopicPartition> partitionsOf(OffsetDeleteRequestTopic topic) {
    return topic.partitions().stream()
        .map(each -> new TopicPartition(topic.name(), each.partitionIndex()));
  }

  private static OffsetDeleteResponse refusal(ErrorCode error) {
    return new OffsetDeleteResponse().errorCode(error);
  }

  private static OffsetDeleteResponse answer(
      OffsetDeleteRequest request, Function<TopicPartition, ErrorCode> outcome) {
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
                                  .errorCode(outcome.apply(name)))
                      .toList()));
    }
    return new OffsetDeleteResponse().topics(topics);
  }
}
