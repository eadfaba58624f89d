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
 * @param lastWriteMs when the last of them wrote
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

  /** No id lies within these bounds. */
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

  /** A retry has the timestamp of its original, unless the broker sets the timestamps. */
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
