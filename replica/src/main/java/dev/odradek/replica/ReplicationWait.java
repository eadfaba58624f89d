package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.protocol.ErrorCode;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * What a leader waits for before it responds, like Kafka's {@code DelayedProduce}. Each wait
 * completes with NONE or an error, and fails as soon as this broker stops leading in {@code
 * leaderEpoch}.
 */
public record ReplicationWait(Partition partition, int leaderEpoch, long timeoutMs) {
  /** Completes once the fsyncs that the topic's config requires are done. */
  public CompletableFuture<ErrorCode> whenFlushed() {
    return partition
        .log()
        .whenFlushed()
        .handle(
            (done, cause) -> cause == null ? NONE : partition.storageError((IOException) cause));
  }

  /**
   * Completes once the records below {@code offset} are flushed as required and below the high
   * watermark.
   */
  public CompletableFuture<ErrorCode> whenCommitted(long offset) {
    return whenFlushed()
        .thenCompose(error -> error != NONE ? completedFuture(error) : whenReplicated(offset));
  }

  private CompletableFuture<ErrorCode> whenReplicated(long offset) {
    return partition.await(
        leaderEpoch,
        timeoutMs,
        leader ->
            partition.log().view().highWatermark() >= offset
                ? NONE
                : leader.hasMinIsr() ? null : NOT_ENOUGH_REPLICAS_AFTER_APPEND);
  }

  /** Completes once a {@link LeadershipCheck} has shown that this broker still leads. */
  public CompletableFuture<ErrorCode> whenLeadershipConfirmed() {
    return LeadershipCheck.run(partition, leaderEpoch, timeoutMs);
  }
}
