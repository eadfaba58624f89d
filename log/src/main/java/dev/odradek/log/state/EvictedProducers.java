package dev.odradek.log.state;

import dev.odradek.protocol.record.BatchView;
import java.nio.ByteBuffer;

/**
 * Bounds on the producers that {@link ProducerBudget} evicted from a partition before they had
 * expired. A batch within these bounds may be a duplicate that only a search of the log can detect.
 * A new batch seldom is within them, because it has a later timestamp or a higher producer id.
 *
 * @param firstOffset the lowest offset of the batches that were evicted with the producers
 * @param markerOffset the offset of their latest marker, or -1
 * @param lastWriteMs the time of their latest write, from which these bounds expire
 */
public record EvictedProducers(
    long minId,
    long maxId,
    long maxTimestamp,
    long firstOffset,
    long lastOffset,
    long markerOffset,
    long lastWriteMs) {
  static final int SIZE_BYTES = 7 * Long.BYTES;

  /** No producer id lies within these bounds. */
  static final EvictedProducers EMPTY =
      new EvictedProducers(
          Long.MAX_VALUE, -1, Long.MIN_VALUE, Long.MAX_VALUE, -1, -1, Long.MIN_VALUE);

  EvictedProducers plus(ProducerStateEntry producer) {
    long timestamp = producer.timestamp();
    long first = Long.MAX_VALUE;
    for (ProducerStateEntry.BatchMetadata batch : producer.batches()) {
      timestamp = Math.max(timestamp, batch.timestamp());
      first = Math.min(first, batch.baseOffset());
    }
    return union(
        new EvictedProducers(
            producer.id(),
            producer.id(),
            timestamp,
            first,
            producer.lastBatch().lastOffset(),
            producer.txn().lastMarkerOffset(),
            producer.lastWriteMs()));
  }

  EvictedProducers union(EvictedProducers other) {
    return new EvictedProducers(
        Math.min(minId, other.minId),
        Math.max(maxId, other.maxId),
        Math.max(maxTimestamp, other.maxTimestamp),
        Math.min(firstOffset, other.firstOffset),
        Math.max(lastOffset, other.lastOffset),
        Math.max(markerOffset, other.markerOffset),
        Math.max(lastWriteMs, other.lastWriteMs));
  }

  boolean isEmpty() {
    return minId > maxId;
  }

  boolean mayInclude(long producerId) {
    return minId <= producerId && producerId <= maxId;
  }

  /**
   * Returns true if the batch may duplicate one from an evicted producer. A retry has the timestamp
   * of its original, except under LogAppendTime.
   */
  public boolean mayHaveWritten(BatchView batch) {
    return mayInclude(batch.producerId())
        && (batch.hasLogAppendTime() || batch.maxTimestamp() <= maxTimestamp);
  }

  void writeTo(ByteBuffer out) {
    out.putLong(minId).putLong(maxId).putLong(maxTimestamp);
    out.putLong(firstOffset).putLong(lastOffset).putLong(markerOffset).putLong(lastWriteMs);
  }

  static EvictedProducers readFrom(ByteBuffer in) {
    return new EvictedProducers(
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong());
  }
}
