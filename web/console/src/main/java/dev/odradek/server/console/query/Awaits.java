package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.BROKER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.odradek.server.http.HttpApiException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * Blocks on a future for a bounded time, and turns a timeout or an I/O failure into an HTTP error.
 */
final class Awaits {
  /** Longer than a write's own timeout, so that the write reports its more exact error first. */
  private static final long DEFAULT_TIMEOUT_MS = InternalRequestSender.WRITE_TIMEOUT_MS + 1000;

  private Awaits() {}

  static <T> T await(CompletableFuture<T> future) {
    return await(future, DEFAULT_TIMEOUT_MS);
  }

  static <T> T await(CompletableFuture<T> future, long timeoutMs) {
    try {
      return future.get(Math.max(0, timeoutMs), MILLISECONDS);
    } catch (InterruptedException | TimeoutException e) {
      throw new HttpApiException(
          REQUEST_TIMED_OUT, "A broker did not answer in time. A change may still have been made.");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException) {
        throw new HttpApiException(
            BROKER_NOT_AVAILABLE,
            "The broker that has to answer cannot be reached. A change may still have been made, so look before you try again.");
      }
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(e.getCause());
    }
  }
}
