package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.security.AclOperation.READ;
import static dev.odradek.metadata.security.AclOperation.WRITE;
import static dev.odradek.metadata.security.ResourceType.GROUP;
import static dev.odradek.metadata.security.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.coordinator.transaction.TxnTransition;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AddOffsetsToTxnRequest;
import dev.odradek.protocol.message.AddOffsetsToTxnResponse;
import dev.odradek.server.api.topic.AutoTopicCreation;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * AddOffsetsToTxn, v0-4. It adds the group's partition of {@code __consumer_offsets} to the
 * transaction. v2 supports PRODUCER_FENCED.
 */
record AddOffsetsToTxnHandler(
    TransactionCoordinator transactions, AutoTopicCreation autoTopicCreation)
    implements ApiHandler<AddOffsetsToTxnRequest> {
  @Override
  public CompletableFuture<AddOffsetsToTxnResponse> handle(
      RequestContext context, AddOffsetsToTxnRequest request) {
    try {
      context.authorizeOrThrow(WRITE, TRANSACTIONAL_ID, request.transactionalId());
      context.authorizeOrThrow(READ, GROUP, request.groupId());
    } catch (ApiException rejection) {
      return completedFuture(new AddOffsetsToTxnResponse().errorCode(rejection.error()));
    }
    return autoTopicCreation
        .ensureExists(Topic.CONSUMER_OFFSETS)
        .thenCompose(creationError -> add(request))
        .thenApply(
            error ->
                new AddOffsetsToTxnResponse()
                    .errorCode(FencingErrors.forClient(error, context.version() >= 2)));
  }

  private CompletableFuture<ErrorCode> add(AddOffsetsToTxnRequest request) {
    Topic offsets = autoTopicCreation.admin().cluster().snapshot().topic(Topic.CONSUMER_OFFSETS);
    if (offsets == null || request.transactionalId().isEmpty()) {
      return completedFuture(offsets == null ? COORDINATOR_NOT_AVAILABLE : INVALID_REQUEST);
    }
    var partition =
        new TopicPartition(offsets.name(), offsets.partitionFor(request.groupId()).index());
    var producer = new ProducerIdAndEpoch(request.producerId(), request.producerEpoch());
    return transactions
        .submit(
            request.transactionalId(),
            stateMachine -> stateMachine.addPartitions(producer, Set.of(partition)))
        .thenApply(TxnTransition::error);
  }
}
