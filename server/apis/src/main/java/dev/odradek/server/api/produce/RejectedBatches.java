package dev.odradek.server.api.produce;

import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.BatchView;
import java.util.HashMap;
import java.util.Map;

/**
 * Remembers, for each partition and idempotent producer, the last batch that was rejected with a
 * retriable error.
 *
 * <p>A partition that has no state for a producer may get a first batch whose sequence number is
 * not 0. That is legitimate if, say, the topic has been created again. But the batch may also have
 * overtaken an earlier one that was rejected, here or by another broker. If it were appended, the
 * earlier batch would be out of order for ever, and its records lost.
 *
 * <p>The two cases are told apart by what a producer does after a retriable error: it starts again
 * from its oldest unacknowledged batch. So a batch whose sequence number is not past that of the
 * last rejected one is safe to append. Where an earlier batch may have gone to another broker, the
 * first one seen here is rejected once, to make the producer start again.
 */
final class RejectedBatches {
  private static final int MAX_ENTRIES = 20_000;
  private static final long RETENTION_MS = 60_000;

  /**
   * It holds the topic's hash, because a name from a request can be of any length. A collision
   * costs only one more rejection.
   */
  private record Key(int topicHash, int partition, long producerId, short producerEpoch) {
    Key(TopicPartition name, BatchView batch) {
      this(name.topic().hashCode(), name.partition(), batch.producerId(), batch.producerEpoch());
    }
  }

  private record Rejection(int sequence, long atMs) {}

  private final Map<Key, Rejection> latest = new HashMap<>();
  private final Clock clock;
  private final LogRateLimiter expiryLimiter;

  RejectedBatches(Clock clock) {
    this.clock = clock;
    expiryLimiter = new LogRateLimiter(clock);
  }

  /** Remembers the batch as rejected. Returns false if there is no room for it. */
  synchronized boolean remember(TopicPartition name, BatchView batch) {
    long nowMs = clock.monotonicMs();
    if (latest.size() >= MAX_ENTRIES && expiryLimiter.tryAcquire()) {
      latest.values().removeIf(each -> nowMs - each.atMs > RETENTION_MS);
    }
    var key = new Key(name, batch);
    if (latest.size() >= MAX_ENTRIES && !latest.containsKey(key)) {
      return false;
    }
    latest.put(key, new Rejection(batch.baseSequence(), nowMs));
    return true;
  }

  /**
   * Returns true if an unknown producer's batch may be appended as its first in the partition.
   * Otherwise the batch is remembered as rejected.
   *
   * @param mayHaveMissedBatch whether an earlier batch may well have gone to another broker
   */
  synchronized boolean acceptsAsFirst(
      TopicPartition name, BatchView batch, boolean mayHaveMissedBatch) {
    Rejection last = latest.remove(new Key(name, batch));
    boolean isSafe =
        last == null
            ? !mayHaveMissedBatch
            // Sequence numbers wrap at 31 bits, and the shift gives their difference its sign.
            : (batch.baseSequence() - last.sequence) << 1 <= 0;
    // If the rejection cannot be remembered, the batch is accepted. Its retries would otherwise be
    // rejected for ever.
    return isSafe || !remember(name, batch);
  }
}
