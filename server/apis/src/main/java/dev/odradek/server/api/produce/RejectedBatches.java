package dev.odradek.server.api.produce;

import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.BatchView;
import java.util.HashMap;
import java.util.Map;

/**
 * The last batch that each idempotent producer was told to send again, by partition.
 *
 * <p>A partition that does not know a producer cannot tell a first batch whose sequence is not 0
 * from a second one that has overtaken the first. The former comes when a topic has been made
 * again, and taking the latter would shut the first out for good. But a producer that is refused
 * goes back to its oldest unacknowledged batch. So a batch that is not past the last refused one is
 * safe.
 */
final class RejectedBatches {
  private static final int MAX_ENTRIES = 20_000;
  private static final long RETENTION_MS = 60_000;

  /** A topic's name could be of any length. A collision only makes for one refusal more. */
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

  /** Returns false if there is no room to remember it. */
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
   * Whether an unknown producer's batch may be the first that the partition stores of it. If not,
   * it is noted as refused.
   *
   * @param mayHaveMissedBatch whether an earlier batch may well have gone to another broker
   */
  synchronized boolean acceptsAsFirst(
      TopicPartition name, BatchView batch, boolean mayHaveMissedBatch) {
    Rejection last = latest.remove(new Key(name, batch));
    boolean isSafe =
        last == null
            ? !mayHaveMissedBatch
            // Sequences wrap at 31 bits, and the shift gives their difference its sign.
            : (batch.baseSequence() - last.sequence) << 1 <= 0;
    // A refusal that is not remembered would be repeated for ever.
    return isSafe || !remember(name, batch);
  }
}
