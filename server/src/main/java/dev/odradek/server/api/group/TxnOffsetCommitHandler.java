package dev.odradek.server.api.group;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.STALE_MEMBER_EPOCH;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.coordinator.membership.Claim;
import dev.odradek.coordinator.membership.Sponsor;
import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.message.TxnOffsetCommitRequest;
import dev.odradek.protocol.message.TxnOffsetCommitRequest.TxnOffsetCommitRequestTopic;
import dev.odradek.protocol.message.TxnOffsetCommitResponse;
import dev.odradek.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponsePartition;
import dev.odradek.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponseTopic;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.transaction.Enlistment;
import dev.odradek.server.api.transaction.Enlistment.Applicant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * TxnOffsetCommit, v0-6. v2 adds leader epochs; v3 names the member; v5 adds the offsets' partition
 * by itself; v6 has topic ids.
 */
public record TxnOffsetCommitHandler(
    ReplicaManager replicas,
    GroupCoordinator groups,
    Enlistment enlistment,
    int maxMetadataLength,
    Clock clock)
    implements ApiHandler<TxnOffsetCommitRequest> {
  public boolean seemsMisdirected(TxnOffsetCommitRequest request) {
    ClusterSnapshot snapshot = groups.snapshot();
    return !groups.coordinates(request.groupId())
        || request.topics().stream()
            .anyMatch(
                each ->
                    snapshot.topic(each.name()) == null && snapshot.topic(each.topicId()) == null);
  }

  @Override
  public CompletableFuture<TxnOffsetCommitResponse> handle(
      Caller caller, TxnOffsetCommitRequest request) {
    var commits =
        new Commits(
            caller,
            request.groupId(),
            request.transactionalId(),
            groups.snapshot(),
            caller.version() >= 6,
            maxMetadataLength);
    var response =
        new TxnOffsetCommitResponse()
            .topics(request.topics().stream().map(asked -> sort(asked, commits)).toList());
    if (commits.sound().isEmpty()) {
      return completedFuture(response);
    }
    return commit(request, commits, caller)
        .thenApply(
            error -> {
              response.topics().stream()
                  .flatMap(topic -> topic.partitions().stream())
                  .filter(partition -> partition.errorCode() == NONE)
                  .forEach(
                      partition ->
                          partition.errorCode(caller.version() < 6 ? inEarlyTerms(error) : error));
              return response;
            });
  }

  private static ErrorCode inEarlyTerms(ErrorCode error) {
    return error == GROUP_ID_NOT_FOUND || error == STALE_MEMBER_EPOCH ? ILLEGAL_GENERATION : error;
  }

  private CompletableFuture<ErrorCode> commit(
      TxnOffsetCommitRequest request, Commits commits, Caller caller) {
    if (request.groupId().isEmpty()) {
      return completedFuture(INVALID_GROUP_ID);
    }
    Topic topic = replicas.snapshot().topic(Topic.CONSUMER_OFFSETS);
    Partition home =
        topic == null
            ? null
            : replicas.find(
                new TopicPartition(topic.name(), topic.homeOf(request.groupId()).index()));
    if (home == null || !groups.coordinates(request.groupId())) {
      return completedFuture(NOT_COORDINATOR);
    }
    var applicant =
        new Applicant(
            request.transactionalId(),
            new Identity(request.producerId(), request.producerEpoch()),
            caller.version() >= 5,
            caller.version() >= 4);
    boolean isAtWork = applicant.isAtWorkIn(home);
    var sponsor =
        new Sponsor(
            request.producerId(),
            request.producerEpoch(),
            isAtWork ? Clearance.NOT_ASKED : applicant.clearanceFor(home, home.leaderEpoch()));
    CompletableFuture<ErrorCode> leave =
        isAtWork
            ? completedFuture(NONE)
            : enlistment
                .enlist(applicant, List.of(home.name()))
                .thenApply(outcomes -> outcomes.apply(home.name()));
    var claim =
        new Claim(
            request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
    return leave.thenCompose(
        refusal ->
            refusal != NONE
                // On this one, the producer just asks again, and does not look for the group's
                // coordinator.
                ? completedFuture(
                    refusal == COORDINATOR_NOT_AVAILABLE ? COORDINATOR_LOAD_IN_PROGRESS : refusal)
                : groups.<ErrorCode>submit(
                    request.groupId(),
                    error -> error,
                    (group, reply, step) -> {
                      step.storeIn(sponsor);
                      step.answer(reply, group.commit(claim, commits.sound(), step));
                    }));
  }

  private TxnOffsetCommitResponseTopic sort(TxnOffsetCommitRequestTopic asked, Commits commits) {
    List<TxnOffsetCommitResponsePartition> partitions = new ArrayList<>();
    for (var each : asked.partitions()) {
      var commit =
          new OffsetCommitValue()
              .offset(each.committedOffset())
              .leaderEpoch(each.committedLeaderEpoch())
              .metadata(requireNonNullElse(each.committedMetadata(), ""))
              .commitTimestamp(clock.wallMs());
      partitions.add(
          new TxnOffsetCommitResponsePartition()
              .partitionIndex(each.partitionIndex())
              .errorCode(
                  commits.add(asked.name(), asked.topicId(), each.partitionIndex(), commit)));
    }
    return new TxnOffsetCommitResponseTopic()
        .name(asked.name())
        .topicId(asked.topicId())
        .partitions(partitions);
  }
}
