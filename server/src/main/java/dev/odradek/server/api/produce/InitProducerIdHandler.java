package dev.odradek.server.api.produce;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.admin.ProducerIds;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.InitProducerIdRequest;
import dev.odradek.protocol.message.InitProducerIdResponse;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;

/**
 * InitProducerId, v0-5, for idempotent producers. Each call gets a new id, whatever id it names.
 */
public record InitProducerIdHandler(ProducerIds ids) implements ApiHandler<InitProducerIdRequest> {
  @Override
  public CompletableFuture<InitProducerIdResponse> handle(
      Caller caller, InitProducerIdRequest request) {
    if (request.transactionalId() != null
        || (request.producerId() == -1) != (request.producerEpoch() == -1)) {
      return completedFuture(refusal(INVALID_REQUEST));
    }
    // Producers retry on this error, and give up on a storage error.
    return ids.next()
        .thenApply(id -> new InitProducerIdResponse().producerId(id))
        .exceptionally(failure -> refusal(COORDINATOR_LOAD_IN_PROGRESS));
  }

  private static InitProducerIdResponse refusal(ErrorCode error) {
    return new InitProducerIdResponse().errorCode(error).producerEpoch((short) -1);
  }
}
