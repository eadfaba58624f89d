package dev.odradek.server.api.group;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.membership.Claim;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.OffsetFetchRequest;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import dev.odradek.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import dev.odradek.protocol.message.OffsetFetchResponse;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponseGroup;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartition;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopic;
import dev.odradek.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * OffsetFetch, v0-10. v2 can ask for all offsets and has an error for the whole group; v7 can
 * refuse offsets that a transaction may change; v8 takes many groups; v10 names topics by id.
 * Earlier versions are served as a v8 with one group.
 */
public record OffsetFetchHandler(GroupCoordinator groups)
    implements ApiHandler<OffsetFetchRequest> {
  @Override
  public CompletableFuture<OffsetFetchResponse> handle(Caller caller, OffsetFetchRequest request) {
    if (caller.version() < 8) {
      OffsetFetchRequestGroup only = toGroup(request);
      return fetch(caller, only, request.requireStable())
          .thenApply(answer -> toResponse(only, answer, caller));
    }
    Set<String> seen = new HashSet<>();
    return Futures.all(
            request.groups().stream()
                .filter(asked -> seen.add(asked.groupId()))
                .map(asked -> fetch(caller, asked, request.requireStable()))
                .toList())
        .thenApply(answers -> new OffsetFetchResponse().groups(answers));
  }

  private CompletableFuture<OffsetFetchResponseGroup> fetch(
      Caller caller, OffsetFetchRequestGroup asked, boolean needsStable) {
    Function<ErrorCode, OffsetFetchResponseGroup> refusal =
        error -> new OffsetFetchResponseGroup().groupId(asked.groupId()).errorCode(error);
    if (!caller.may(DESCRIBE, GROUP, asked.groupId())) {
      return completedFuture(refusal.apply(GROUP_AUTHORIZATION_FAILED));
    }
    return groups.submit(
        asked.groupId(),
        refusal,
        (group, reply, step) -> {
          var claim =
              new Claim(requireNonNullElse(asked.memberId(), ""), null, asked.memberEpoch());
          ErrorCode error = group.members().checkOffsetReader(claim);
          if (error != NONE) {
            step.refuse(reply, error);
            return;
          }
          if (needsStable) {
            step.insistOnLatestState(); // An old offset would have records processed twice.
          }
          var offsets =
              new CommittedOffsets(
                  group.offsets().all(),
                  needsStable ? group.offsets().unstable() : Set.of(),
                  groups.snapshot(),
                  caller);
          List<OffsetFetchRequestTopics> topics = asked.topics();
          if (!claim.isAnonymous()) {
            group
                .members()
                .noteOffsetFetch(
                    claim, topics == null ? any -> true : partitionsIn(topics)::contains);
          }
          step.answer(
              reply,
              new OffsetFetchResponseGroup()
                  .groupId(asked.groupId())
                  .topics(
                      topics == null ? offsets.all() : offsets.of(topics, caller.version() >= 10)));
        });
  }

  private Set<TopicPartition> partitionsIn(List<OffsetFetchRequestTopics> topics) {
    Set<TopicPartition> partitions = new HashSet<>();
    for (OffsetFetchRequestTopics asked : topics) {
      Topic byId = groups.snapshot().topic(asked.topicId());
      partitions.addAll(
          TopicPartition.of(byId == null ? asked.name() : byId.name(), asked.partitionIndexes()));
    }
    return partitions;
  }

  private static OffsetFetchRequestGroup toGroup(OffsetFetchRequest request) {
    List<OffsetFetchRequestTopic> topics = request.topics();
    return new OffsetFetchRequestGroup()
        .groupId(request.groupId())
        .topics(
            topics == null
                ? null
                : topics.stream()
                    .map(
                        topic ->
                            new OffsetFetchRequestTopics()
                                .name(topic.name())
                                .partitionIndexes(topic.partitionIndexes()))
                    .toList());
  }

  private OffsetFetchResponse toResponse(
      OffsetFetchRequestGroup asked, OffsetFetchResponseGroup answer, Caller caller) {
    List<OffsetFetchResponseTopics> topics = answer.topics();
    if (answer.errorCode() != NONE && caller.version() < 2) {
      topics =
          new CommittedOffsets(Map.of(), Set.of(), groups.snapshot(), caller)
              .of(requireNonNullElse(asked.topics(), List.of()), false);
      topics.forEach(
          topic -> topic.partitions().forEach(each -> each.errorCode(answer.errorCode())));
    }
    return new OffsetFetchResponse()
        .errorCode(answer.errorCode())
        .topics(topics.stream().map(OffsetFetchHandler::toEarlyForm).toList());
  }

  private static OffsetFetchResponseTopic toEarlyForm(OffsetFetchResponseTopics topic) {
    return new OffsetFetchResponseTopic()
        .name(topic.name())
        .partitions(
            topic.partitions().stream()
                .map(
                    each ->
                        new OffsetFetchResponsePartition()
                            .partitionIndex(each.partitionIndex())
                            .committedOffset(each.committedOffset())
                            .committedLeaderEpoch(each.committedLeaderEpoch())
                            .metadata(each.metadata())
                            .errorCode(each.errorCode()))
                .toList());
  }
}
