package dev.odradek.coordinator.membership;

import dev.odradek.protocol.ErrorCode;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The response that a request is waiting for.
 *
 * @param errorResponse builds a response that carries only an error
 */
public record PendingResponse<R>(
    CompletableFuture<R> future, Function<ErrorCode, R> errorResponse) {
  public PendingResponse(Function<ErrorCode, R> errorResponse) {
    this(new CompletableFuture<>(), errorResponse);
  }

  public void fail(ErrorCode error) {
    future.complete(errorResponse.apply(error));
  }
}
