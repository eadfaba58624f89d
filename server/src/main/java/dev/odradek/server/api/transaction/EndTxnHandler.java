package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.access.Operation.WRITE;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.protocol.message.EndTxnRequest;
import dev.odradek.protocol.message.EndTxnResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;

/** EndTxn, v0-5. v2 knows PRODUCER_FENCED; v5 raises the epoch. */
public record EndTxnHandler(TransactionCoordinator transactions)
    implements ApiHandler<EndTxnRequest> {
  @Override
  public CompletableFuture<EndTxnResponse> handle(Caller caller, EndTxnRequest request) {
    if (!caller.may(WRITE, TRANSACTIONAL_ID, request.transactionalId())) {
      return completedFuture(new EndTxnResponse().errorCode(TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
    }
    if (request.transactionalId().isEmpty()) {
      return completedFuture(new EndTxnResponse().errorCode(INVALID_REQUEST));
    }
    var producer = new Identity(request.producerId(), request.producerEpoch());
    return transactions
        .submit(
            request.transactionalId(),
            rules ->
                caller.version() >= 5
                    ? rules.endAndRaiseEpoch(producer, request.committed())
                    : rules.end(producer, request.committed()))
        .thenApply(
            decision -> {
              Identity next =
                  decision.error() == NONE ? decision.transaction().successor() : Identity.NOBODY;
              return new EndTxnResponse()
                  .errorCode(Fencing.told(decision.error(), caller.version() >= 2))
                  .producerId(next.id())
                  .producerEpoch(next.epoch());
            });
  }
}
