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
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.runtime.TxnProducer;
import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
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
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier;
import dev.odradek.server.api.transaction.AddPartitionsToTxnVerifier.TransactionalWriter;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * TxnOffsetCommit, v0-6. v2 adds leader epochs; v3 names the member; in v5 the broker adds the
 * group's partition of {@code __consumer_offsets} to the transaction; v6 names topics by id.
 *
 * <p>The commit is a transactional write to that partition, so it is verified like a Produce: see
 * {@link AddPartitionsToTxnVerifier}.
 */
record TxnOffsetCommitHandler(
    ReplicaManager replicas,
    GroupCoordinator groups,
    AddPartitionsToTxnVerifier verifier,
    int maxMetadataLength,
    Clock clock)
    implements ApiHandler<TxnOffsetCommitRequest> {
  boolean seemsMisdirected(TxnOffsetCommitRequest request) {
    ClusterSnapshot snapshot = groups.snapshot();
    return !groups.coordinates(request.groupId())
        || request.topics().stream()
            .anyMatch(
                each ->
                    snapshot.topic(each.name()) == null && snapshot.topic(each.topicId()) == null);
  }

  @Override
  public CompletableFuture<TxnOffsetCommitResponse> handle(
      RequestContext context, TxnOffsetCommitRequest request) {
    var validator =
        new OffsetCommitValidator(
            context,
            request.groupId(),
            request.transactionalId(),
            groups.snapshot(),
            context.version() >= 6,
            maxMetadataLength);
    var response =
        new TxnOffsetCommitResponse()
            .topics(
                request.topics().stream()
                    .map(requested -> validate(requested, validator))
                    .toList());
    if (validator.accepted().isEmpty()) {
      return completedFuture(response);
    }
    return commit(request, validator, context)
        .thenApply(
            error -> {
              response.topics().stream()
                  .flatMap(topic -> topic.partitions().stream())
                  .filter(partition -> partition.errorCode() == NONE)
                  .forEach(
                      partition ->
                          partition.errorCode(
                              context.version() < 6 ? errorBeforeV6(error) : error));
              return response;
            });
  }

  private static ErrorCode errorBeforeV6(ErrorCode error) {
    return error == GROUP_ID_NOT_FOUND || error == STALE_MEMBER_EPOCH ? ILLEGAL_GENERATION : error;
  }

  private CompletableFuture<ErrorCode> commit(
      TxnOffsetCommitRequest request, OffsetCommitValidator validator, RequestContext context) {
    if (request.groupId().isEmpty()) {
      return completedFuture(INVALID_GROUP_ID);
    }
    Topic topic = replicas.snapshot().topic(Topic.CONSUMER_OFFSETS);
    Partition offsetsPartition =
        topic == null
            ? null
            : replicas.find(
                new TopicPartition(topic.name(), topic.partitionFor(request.groupId()).index()));
    if (offsetsPartition == null || !groups.coordinates(request.groupId())) {
      return completedFuture(NOT_COORDINATOR);
    }
    var writer =
        new TransactionalWriter(
            request.transactionalId(),
            new ProducerIdAndEpoch(request.producerId(), request.producerEpoch()),
            context.version() >= 5,
            context.version() >= 4);
    boolean hasOpenTransaction = writer.hasOpenTransactionIn(offsetsPartition);
    var txnProducer =
        new TxnProducer(
            request.producerId(),
            request.producerEpoch(),
            hasOpenTransaction
                ? VerificationGuard.UNVERIFIED
                : writer.newGuard(offsetsPartition, offsetsPartition.leaderEpoch()));
    CompletableFuture<ErrorCode> verified =
        hasOpenTransaction
            ? completedFuture(NONE)
            : verifier
                .addOrVerify(writer, List.of(offsetsPartition.name()))
                .thenApply(errorOf -> errorOf.apply(offsetsPartition.name()));
    var sender =
        new MemberIdAndEpoch(
            request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
    return verified.thenCompose(
        verifyError ->
            verifyError != NONE
                // It is the transaction coordinator that is unavailable. On
                // COORDINATOR_LOAD_IN_PROGRESS the producer retries here, and does not look for the
                // group coordinator again.
                ? completedFuture(
                    verifyError == COORDINATOR_NOT_AVAILABLE
                        ? COORDINATOR_LOAD_IN_PROGRESS
                        : verifyError)
                : groups.<ErrorCode>submit(
                    request.groupId(),
                    error -> error,
                    (group, pending, operation) -> {
                      operation.appendInTransaction(txnProducer);
                      operation.respond(
                          pending, group.commitOffsets(sender, validator.accepted(), operation));
                    }));
  }

  private TxnOffsetCommitResponseTopic validate(
      TxnOffsetCommitRequestTopic requested, OffsetCommitValidator validator) {
    List<TxnOffsetCommitResponsePartition> partitions = new ArrayList<>();
    for (var each : requested.partitions()) {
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
                  validator.add(
                      requested.name(), requested.topicId(), each.partitionIndex(), commit)));
    }
    return new TxnOffsetCommitResponseTopic()
        .name(requested.name())
        .topicId(requested.topicId())
        .partitions(partitions);
  }
}
