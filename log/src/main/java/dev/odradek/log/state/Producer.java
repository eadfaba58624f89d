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
 * @param usedMs when it last wrote. After a restart, the timestamp stands in for that
 */
public record Producer(
    long id,
    short epoch,
    List<Batch> batches,
    Transactions transactions,
    long timestamp,
    long usedMs) {
  private static final int REMEMBERED_BATCHES = 5;

  /** A batch that is in the log. */
  public record Batch(int lastSequence, long lastOffset, int offsetDelta, long timestamp) {
    static Batch of(BatchView batch) {
      return new Batch(
          batch.lastSequence(), batch.lastOffset(), batch.lastOffsetDelta(), batch.maxTimestamp());
    }

    public long baseOffset() {
      return lastOffset - offsetDelta;
    }
  }

  /**
   * Where its open transaction begins, and where and by whom the last was ended. Each may be -1.
   */
  public record Transactions(long openFromOffset, long markerOffset, int coordinatorEpoch) {
    static final Transactions NONE = new Transactions(-1, -1, -1);
  }

  static Producer unknown(long id) {
    return new Producer(id, (short) -1, List.of(), Transactions.NONE, BatchView.NO_TIMESTAMP, 0);
  }

  public boolean isInTransaction() {
    return transactions.openFromOffset() >= 0;
  }

  /** Before the epoch's first batch, its sequence and offset are -1. */
  public Batch latest() {
    return batches.isEmpty() ? new Batch(-1, -1, 0, timestamp) : batches.get(batches.size() - 1);
  }

  /** A batch of a broker's own has no sequence, and is never retried. */
  Producer plus(short batchEpoch, Batch batch, boolean hasSequence, Transactions next, long nowMs) {
    List<Batch> kept = new ArrayList<>(batchEpoch == epoch ? batches : List.of());
    if (hasSequence) {
      if (kept.size() == REMEMBERED_BATCHES) {
        kept.remove(0);
      }
      kept.add(batch);
    }
    return new Producer(id, batchEpoch, kept, next, batch.timestamp(), nowMs);
  }
}
