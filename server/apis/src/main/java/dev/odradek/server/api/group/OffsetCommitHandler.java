package dev.odradek.server.api.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;

import dev.odradek.coordinator.membership.MemberIdAndEpoch;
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
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * OffsetCommit, v0-10. v1 adds members and a timestamp; v2-4 have a retention time instead; v6
 * leader epochs; v7 static members; v10 topic ids.
 */
record OffsetCommitHandler(OffsetCommitter committer) implements ApiHandler<OffsetCommitRequest> {
  boolean seemsMisdirected(OffsetCommitRequest request) {
    return committer.seemsMisdirected(
        request.groupId(),
        request.topics(),
        OffsetCommitRequestTopic::name,
        OffsetCommitRequestTopic::topicId);
  }

  @Override
  public CompletableFuture<OffsetCommitResponse> handle(
      RequestContext context, OffsetCommitRequest request) {
    List<RequestedTopic<OffsetCommitValue>> topics =
        request.topics().stream()
            .map(
                topic ->
                    RequestedTopic.of(
                        topic.name(),
                        topic.topicId(),
                        topic.partitions(),
                        OffsetCommitRequestPartition::partitionIndex,
                        partition -> toCommit(partition, request.retentionTimeMs())))
            .toList();
    return committer
        .commit(
            context,
            request.groupId(),
            topics,
            context.version() >= 10,
            commits -> store(context, request, commits))
        .thenApply(
            results ->
                new OffsetCommitResponse()
                    .topics(results.stream().map(OffsetCommitHandler::toResponse).toList()));
  }

  private OffsetCommitValue toCommit(OffsetCommitRequestPartition partition, long retentionMs) {
    OffsetCommitValue commit =
        committer.newCommit(
            partition.committedOffset(),
            partition.committedLeaderEpoch(),
            partition.committedMetadata());
    long nowMs = commit.commitTimestamp();
    if (retentionMs >= 0) {
      commit.expireTimestamp(nowMs + Math.min(retentionMs, Long.MAX_VALUE - nowMs));
    }
    return partition.commitTimestamp() > 0
        ? commit.commitTimestamp(partition.commitTimestamp())
        : commit;
  }

  private CompletableFuture<ErrorCode> store(
      RequestContext context,
      OffsetCommitRequest request,
      Map<TopicPartition, OffsetCommitValue> commits) {
    boolean predatesMemberEpochs = context.version() < 9;
    var sender =
        new MemberIdAndEpoch(
            request.memberId(),
            request.groupInstanceId(),
            request.generationIdOrMemberEpoch(),
            predatesMemberEpochs);
    return committer
        .groups()
        .<ErrorCode>submit(
            request.groupId(),
            GroupClients.of(context),
            error -> error,
            (group, pending, operation) -> {
              ErrorCode error = group.commitOffsets(sender, commits, operation);
              // Old clients are told of a missing group as of a stale generation, but not of a
              // share group.
              boolean isMissing = error == GROUP_ID_NOT_FOUND && group.members().takesOffsets();
              operation.respond(
                  pending, isMissing && predatesMemberEpochs ? ILLEGAL_GENERATION : error);
            });
  }

  private static OffsetCommitResponseTopic toResponse(RequestedTopic<ErrorCode> topic) {
    return new OffsetCommitResponseTopic()
        .name(topic.name())
        .topicId(topic.id())
        .partitions(
            topic.mapPartitions(
                (index, error) ->
                    new OffsetCommitResponsePartition().partitionIndex(index).errorCode(error)));
  }
}
