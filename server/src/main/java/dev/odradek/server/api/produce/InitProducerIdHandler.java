package dev.odradek.server.api.produce;

import static dev.odradek.metadata.access.Operation.IDEMPOTENT_WRITE;
import static dev.odradek.metadata.access.Operation.WRITE;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.INVALID_TRANSACTION_TIMEOUT;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.Decision;
import dev.odradek.coordinator.transaction.Identity;
import dev.odradek.metadata.admin.ProducerIds;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import dev.odradek.server.api.transaction.Fencing;
import java.util.concurrent.CompletableFuture;

/**
 * InitProducerId, v0-5. v3 names the present identity; v4 knows PRODUCER_FENCED. With no
 * transactional id, each call gets a new producer id.
 */
public record InitProducerIdHandler(
    ProducerIds ids, TransactionCoordinator transactions, int maxTimeoutMs)
    implements ApiHandler<InitProducerIdRequest> {
  public boolean seemsMisdirected(InitProducerIdRequest request) {
    return request.transactionalId() != null
        && !transactions.coordinates(request.transactionalId());
  }

  @Override
  public CompletableFuture<InitProducerIdResponse> handle(
      Caller caller, InitProducerIdRequest request) {
    String transactionalId = request.transactionalId();
    if (transactionalId != null && !caller.may(WRITE, TRANSACTIONAL_ID, transactionalId)) {
      return completedFuture(refusal(TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
    }
    if (transactionalId == null
        && !caller.rights().includeWritingSomeTopic()
        && !caller.mayOnCluster(IDEMPOTENT_WRITE)) {
      return completedFuture(refusal(CLUSTER_AUTHORIZATION_FAILED));
    }
    if ("".equals(transactionalId)
        || (request.producerId() == -1) != (request.producerEpoch() == -1)) {
      return completedFuture(refusal(INVALID_REQUEST));
    }
    if (transactionalId == null) {
      // Producers retry on this error, and give up on a storage error.
      return ids.next()
          .thenApply(id -> new InitProducerIdResponse().producerId(id))
          .exceptionally(failure -> refusal(COORDINATOR_LOAD_IN_PROGRESS));
    }
    if (request.transactionTimeoutMs() <= 0 || request.transactionTimeoutMs() > maxTimeoutMs) {
      return completedFuture(refusal(INVALID_TRANSACTION_TIMEOUT));
    }
    var claimed = new Identity(request.producerId(), request.producerEpoch());
    return Futures.resumedOn(caller.loop(), ids.whenStocked())
        .thenCompose(
            isStocked ->
                transactions.submit(
                    transactionalId, rules -> rules.start(claimed, request.transactionTimeoutMs())))
        .thenApply(decision -> answer(decision, caller.version()));
  }

  private static InitProducerIdResponse answer(Decision decision, int version) {
    Identity producer = decision.transaction().producer();
    return decision.error() == NONE
        ? new InitProducerIdResponse().producerId(producer.id()).producerEpoch(producer.epoch())
        : refusal(Fencing.told(decision.error(), version >= 4));
  }

  private static InitProducerIdResponse refusal(ErrorCode error) {
    return new InitProducerIdResponse().errorCode(error).producerEpoch((short) -1);
  }
}
