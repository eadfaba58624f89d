package dev.odradek.coordinator.membership;

import dev.odradek.protocol.ErrorCode;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The way to answer one request.
 *
 * @param refusal makes the answer that carries only an error
 */
public record Reply<R>(CompletableFuture<R> future, Function<ErrorCode, R> refusal) {
  public Reply(Function<ErrorCode, R> refusal) {
    this(new CompletableFuture<>(), refusal);
  }

  public void refuse(ErrorCode error) {
    future.complete(refusal.apply(error));
  }
}
