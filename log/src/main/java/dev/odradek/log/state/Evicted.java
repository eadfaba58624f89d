package dev.odradek.log.state;

import dev.odradek.protocol.record.BatchView;
import java.nio.ByteBuffer;

/**
 * Bounds on the producers that a partition forgot before they had expired. A batch within them may
 * be a retry that only the log itself can recognize. A new batch seldom is, because it has a later
 * timestamp or a higher producer id.
 *
 * @param firstOffset of the batches that were remembered with them
 * @param markerOffset of their latest marker, or -1
 * @param usedMs when the last of them wrote
 */
public record Evicted(
    long minId,
    long maxId,
    long maxTimestamp,
    long firstOffset,
    long lastOffset,
    long markerOffset,
    long usedMs) {
  static final int SIZE_BYTES = 7 * Long.BYTES;

  /** No id lies within these bounds. */
  static final Evicted NOBODY =
      new Evicted(Long.MAX_VALUE, -1, Long.MIN_VALUE, Long.MAX_VALUE, -1, -1, Long.MIN_VALUE);

  Evicted plus(Producer producer) {
    long timestamp = producer.timestamp();
    long first = Long.MAX_VALUE;
    for (Producer.Batch batch : producer.batches()) {
      timestamp = Math.max(timestamp, batch.timestamp());
      first = Math.min(first, batch.baseOffset());
    }
    return and(
        new Evicted(
            producer.id(),
            producer.id(),
            timestamp,
            first,
            producer.latest().lastOffset(),
            producer.transactions().markerOffset(),
            producer.usedMs()));
  }

  Evicted and(Evicted other) {
    return new Evicted(
        Math.min(minId, other.minId),
        Math.max(maxId, other.maxId),
        Math.max(maxTimestamp, other.maxTimestamp),
        Math.min(firstOffset, other.firstOffset),
        Math.max(lastOffset, other.lastOffset),
        Math.max(markerOffset, other.markerOffset),
        Math.max(usedMs, other.usedMs));
  }

  boolean isEmpty() {
    return minId > maxId;
  }

  boolean mayInclude(long producerId) {
    return minId <= producerId && producerId <= maxId;
  }

  /** A retry has the timestamp of its original, unless the broker sets the timestamps. */
  public boolean mayHaveWritten(BatchView batch) {
    return mayInclude(batch.producerId())
        && (batch.hasLogAppendTime() || batch.maxTimestamp() <= maxTimestamp);
  }

  void writeTo(ByteBuffer out) {
    out.putLong(minId).putLong(maxId).putLong(maxTimestamp);
    out.putLong(firstOffset).putLong(lastOffset).putLong(markerOffset).putLong(usedMs);
  }

  static Evicted readFrom(ByteBuffer in) {
    return new Evicted(
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong());
  }
}
