package dev.odradek.server.api.produce;

import static dev.odradek.metadata.security.AclOperation.IDEMPOTENT_WRITE;
import static dev.odradek.metadata.security.AclOperation.WRITE;
import static dev.odradek.metadata.security.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.INVALID_TRANSACTION_TIMEOUT;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.coordinator.transaction.TxnTransition;
import dev.odradek.metadata.admin.ProducerIdManager;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.server.api.transaction.FencingErrors;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.CompletableFuture;

/**
 * InitProducerId, v0-5. v3 names the producer's current id and epoch; v4 supports PRODUCER_FENCED.
 * Without a transactional id, every request gets a new producer id.
 */
record InitProducerIdHandler(
    ProducerIdManager producerIds, TransactionCoordinator transactions, int maxTimeoutMs)
    implements ApiHandler<InitProducerIdRequest> {
  boolean seemsMisdirected(InitProducerIdRequest request) {
    return request.transactionalId() != null
        && !transactions.coordinates(request.transactionalId());
  }

  @Override
  public CompletableFuture<InitProducerIdResponse> handle(
      RequestContext context, InitProducerIdRequest request) {
    String transactionalId = request.transactionalId();
    if (transactionalId != null && !context.authorize(WRITE, TRANSACTIONAL_ID, transactionalId)) {
      return completedFuture(errorResponse(TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
    }
    if (transactionalId == null
        && !context.permissions().permitsWritingAnyTopic()
        && !context.authorizeOnCluster(IDEMPOTENT_WRITE)) {
      return completedFuture(errorResponse(CLUSTER_AUTHORIZATION_FAILED));
    }
    if ("".equals(transactionalId)
        || (request.producerId() == -1) != (request.producerEpoch() == -1)) {
      return completedFuture(errorResponse(INVALID_REQUEST));
    }
    if (transactionalId == null) {
      // Producers retry on COORDINATOR_LOAD_IN_PROGRESS, whereas a storage error would be fatal to
      // them.
      return producerIds
          .next()
          .thenApply(id -> new InitProducerIdResponse().producerId(id))
          .exceptionally(failure -> errorResponse(COORDINATOR_LOAD_IN_PROGRESS));
    }
    if (request.transactionTimeoutMs() <= 0 || request.transactionTimeoutMs() > maxTimeoutMs) {
      return completedFuture(errorResponse(INVALID_TRANSACTION_TIMEOUT));
    }
    var current = new ProducerIdAndEpoch(request.producerId(), request.producerEpoch());
    return Futures.resumedOn(context.eventLoop(), producerIds.whenAvailable())
        .thenCompose(
            hasIds ->
                transactions.submit(
                    transactionalId,
                    stateMachine ->
                        stateMachine.initProducerId(current, request.transactionTimeoutMs())))
        .thenApply(transition -> buildResponse(transition, context.version()));
  }

  private static InitProducerIdResponse buildResponse(TxnTransition transition, int version) {
    ProducerIdAndEpoch producer = transition.transaction().producer();
    return transition.error() == NONE
        ? new InitProducerIdResponse().producerId(producer.id()).producerEpoch(producer.epoch())
        : errorResponse(FencingErrors.forClient(transition.error(), version >= 4));
  }

  private static InitProducerIdResponse errorResponse(ErrorCode error) {
    return new InitProducerIdResponse().errorCode(error).producerEpoch((short) -1);
  }
}
