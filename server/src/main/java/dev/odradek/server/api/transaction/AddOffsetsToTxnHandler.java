package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.access.Operation.READ;
import static dev.odradek.metadata.access.Operation.WRITE;
import static dev.odradek.metadata.access.ResourceType.GROUP;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.Decision;
import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.AddOffsetsToTxnRequest;
import dev.odradek.protocol.message.AddOffsetsToTxnResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.topic.AutoTopics;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** AddOffsetsToTxn, v0-4. v2 knows PRODUCER_FENCED. */
public record AddOffsetsToTxnHandler(TransactionCoordinator transactions, AutoTopics autoTopics)
    implements ApiHandler<AddOffsetsToTxnRequest> {
  @Override
  public CompletableFuture<AddOffsetsToTxnResponse> handle(
      Caller caller, AddOffsetsToTxnRequest request) {
    try {
      caller.require(WRITE, TRANSACTIONAL_ID, request.transactionalId());
      caller.require(READ, GROUP, request.groupId());
    } catch (Refusal refusal) {
      return completedFuture(new AddOffsetsToTxnResponse().errorCode(refusal.error()));
    }
    return autoTopics
        .whenMade(Topic.CONSUMER_OFFSETS)
        .thenCompose(excuse -> add(request))
        .thenApply(
            error ->
                new AddOffsetsToTxnResponse()
                    .errorCode(Fencing.told(error, caller.version() >= 2)));
  }

  private CompletableFuture<ErrorCode> add(AddOffsetsToTxnRequest request) {
    Topic offsets = autoTopics.admin().cluster().snapshot().topic(Topic.CONSUMER_OFFSETS);
    if (offsets == null || request.transactionalId().isEmpty()) {
      return completedFuture(offsets == null ? COORDINATOR_NOT_AVAILABLE : INVALID_REQUEST);
    }
    var partition = new TopicPartition(offsets.name(), offsets.homeOf(request.groupId()).index());
    var producer = new Identity(request.producerId(), request.producerEpoch());
    return transactions
        .submit(request.transactionalId(), rules -> rules.add(producer, Set.of(partition)))
        .thenApply(Decision::error);
  }
}
