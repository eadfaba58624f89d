package dev.odradek.server.api.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.OffsetCommitRequest;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import dev.odradek.protocol.message.OffsetCommitResponse;
import dev.odradek.protocol.message.OffsetCommitResponse.OffsetCommitResponsePartition;
import dev.odradek.protocol.message.OffsetCommitResponse.OffsetCommitResponseTopic;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * OffsetCommit, v0-10. v1 adds members and a timestamp; v2-4 have a retention time instead; v6
 * leader epochs; v7 static members; v10 topic ids.
 */
record OffsetCommitHandler(
    Cluster cluster, GroupCoordinator groups, int maxMetadataLength, Clock clock)
    implements ApiHandler<OffsetCommitRequest> {
  boolean seemsMisdirected(OffsetCommitRequest request) {
    ClusterSnapshot snapshot = cluster.snapshot();
    return !groups.coordinates(request.groupId())
        || request.topics().stream()
            .anyMatch(
                each ->
                    snapshot.topic(each.name()) == null && snapshot.topic(each.topicId()) == null);
  }

  @Override
  public CompletableFuture<OffsetCommitResponse> handle(
      RequestContext context, OffsetCommitRequest request) {
    var validator =
        new OffsetCommitValidator(
            context,
            request.groupId(),
            null,
            cluster.snapshot(),
            context.version() >= 10,
            maxMetadataLength);
    List<OffsetCommitResponseTopic> topics =
        request.topics().stream().map(requested -> validate(requested, validator)).toList();
    Map<TopicPartition, OffsetCommitValue> commits = validator.accepted();
    var response = new OffsetCommitResponse().topics(topics);
    if (commits.isEmpty()) {
      return completedFuture(response);
    }
    if (request.retentionTimeMs() >= 0) {
      long nowMs = clock.wallMs();
      long expiryMs = nowMs + Math.min(request.retentionTimeMs(), Long.MAX_VALUE - nowMs);
      commits.values().forEach(commit -> commit.expireTimestamp(expiryMs));
    }
    var sender =
        new MemberIdAndEpoch(
            request.memberId(),
            request.groupInstanceId(),
            request.generationIdOrMemberEpoch(),
            context.version() < 9);
    return groups
        .<ErrorCode>submit(
            request.groupId(),
            error -> error,
            (group, pending, operation) ->
                operation.respond(pending, group.commitOffsets(sender, commits, operation)))
        .thenApply(
            outcome -> {
              ErrorCode error =
                  outcome == GROUP_ID_NOT_FOUND && context.version() < 9
                      ? ILLEGAL_GENERATION
                      : outcome;
              topics.stream()
                  .flatMap(topic -> topic.partitions().stream())
                  .filter(partition -> partition.errorCode() == NONE)
                  .forEach(partition -> partition.errorCode(error));
              return response;
            });
  }

  /**
   * Passes each of the topic's offsets to the validator, and returns the topic's response with the
   * errors so far.
   */
  private OffsetCommitResponseTopic validate(
      OffsetCommitRequestTopic requested, OffsetCommitValidator commits) {
    List<OffsetCommitResponsePartition> partitions = new ArrayList<>();
    for (OffsetCommitRequestPartition each : requested.partitions()) {
      var commit =
          new OffsetCommitValue()
              .offset(each.committedOffset())
              .leaderEpoch(each.committedLeaderEpoch())
              .metadata(requireNonNullElse(each.committedMetadata(), ""))
              .commitTimestamp(
                  each.commitTimestamp() > 0 ? each.commitTimestamp() : clock.wallMs());
      partitions.add(
          new OffsetCommitResponsePartition()
              .partitionIndex(each.partitionIndex())
              .errorCode(
                  commits.add(
                      requested.name(), requested.topicId(), each.partitionIndex(), commit)));
    }
    return new OffsetCommitResponseTopic()
        .name(requested.name())
        .topicId(requested.topicId())
        .partitions(partitions);
  }
}
