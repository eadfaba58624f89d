package dev.odradek.log.state;

import dev.odradek.protocol.record.BatchView;
import java.util.ArrayList;
import java.util.List;

/**
 * What one partition knows of one idempotent producer.
 *
 * @param batches its latest batches in this epoch, oldest first: as many as a client may have in
 *     flight
 * @param timestamp that of the last batch or marker
 * @param lastWriteMs when it last wrote. After a restart, the timestamp stands in for that
 */
public record ProducerStateEntry(
    long id,
    short epoch,
    List<BatchMetadata> batches,
    TxnMetadata txn,
    long timestamp,
    long lastWriteMs) {
  private static final int MAX_RETAINED_BATCHES = 5;

  /** A batch that is in the log. */
  public record BatchMetadata(int lastSequence, long lastOffset, int offsetDelta, long timestamp) {
    static BatchMetadata of(BatchView batch) {
      return new BatchMetadata(
          batch.lastSequence(), batch.lastOffset(), batch.lastOffsetDelta(), batch.maxTimestamp());
    }

    public long baseOffset() {
      return lastOffset - offsetDelta;
    }
  }

  /**
   * Where its open transaction begins, and where and by whom the last was ended. Each may be -1.
   */
  public record TxnMetadata(
      long currentTxnFirstOffset, long lastMarkerOffset, int coordinatorEpoch) {
    static final TxnMetadata NONE = new TxnMetadata(-1, -1, -1);
  }

  static ProducerStateEntry unknown(long id) {
    return new ProducerStateEntry(
        id, (short) -1, List.of(), TxnMetadata.NONE, BatchView.NO_TIMESTAMP, 0);
  }

  public boolean isInTransaction() {
    return txn.currentTxnFirstOffset() >= 0;
  }

  /** Before the epoch's first batch, its sequence and offset are -1. */
  public BatchMetadata lastBatch() {
    return batches.isEmpty()
        ? new BatchMetadata(-1, -1, 0, timestamp)
        : batches.get(batches.size() - 1);
  }

  /** A batch of a broker's own has no sequence, and is never retried. */
  ProducerStateEntry plus(
      short batchEpoch, BatchMetadata batch, boolean hasSequence, TxnMetadata next, long nowMs) {
    List<BatchMetadata> kept = new ArrayList<>(batchEpoch == epoch ? batches : List.of());
    if (hasSequence) {
      if (kept.size() == MAX_RETAINED_BATCHES) {
        kept.remove(0);
      }
      kept.add(batch);
    }
    return new ProducerStateEntry(id, batchEpoch, kept, next, batch.timestamp(), nowMs);
  }
}
