package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.security.AclOperation.WRITE;
import static dev.odradek.metadata.security.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.protocol.message.EndTxnRequest;
import dev.odradek.protocol.message.EndTxnResponse;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;

/**
 * EndTxn, v0-5. v2 supports PRODUCER_FENCED; v5 bumps the producer epoch with every transaction
 * (KIP-890).
 */
record EndTxnHandler(TransactionCoordinator transactions) implements ApiHandler<EndTxnRequest> {
  @Override
  public CompletableFuture<EndTxnResponse> handle(RequestContext context, EndTxnRequest request) {
    if (!context.authorize(WRITE, TRANSACTIONAL_ID, request.transactionalId())) {
      return completedFuture(new EndTxnResponse().errorCode(TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
    }
    if (request.transactionalId().isEmpty()) {
      return completedFuture(new EndTxnResponse().errorCode(INVALID_REQUEST));
    }
    var producer = new ProducerIdAndEpoch(request.producerId(), request.producerEpoch());
    return transactions
        .submit(
            request.transactionalId(),
            stateMachine ->
                context.version() >= 5
                    ? stateMachine.endTxnWithEpochBump(producer, request.committed())
                    : stateMachine.endTxn(producer, request.committed()))
        .thenApply(
            transition -> {
              ProducerIdAndEpoch next =
                  transition.error() == NONE
                      ? transition.transaction().nextProducer()
                      : ProducerIdAndEpoch.NO_PRODUCER;
              return new EndTxnResponse()
                  .errorCode(FencingErrors.forClient(transition.error(), context.version() >= 2))
                  .producerId(next.id())
                  .producerEpoch(next.epoch());
            });
  }
}
