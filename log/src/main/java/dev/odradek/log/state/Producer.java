package dev.odradek.log.state;

import dev.odradek.protocol.record.BatchView;
import java.util.ArrayList;
import java.util.List;

/**
 * What one partition knows of one idempotent producer.
 *
 * @param batches its latest batches, oldest first: as many as a client may have in flight
 * @param usedMs when it last wrote. After a restart, its last timestamp stands in for that
 */
public record Producer(long id, short epoch, List<Batch> batches, long usedMs) {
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

  public Batch latest() {
    return batches.get(batches.size() - 1);
  }

  Producer plus(short batchEpoch, Batch batch, long nowMs) {
    List<Batch> kept = new ArrayList<>(REMEMBERED_BATCHES);
    if (batchEpoch == epoch) {
      int size = batches.size();
      kept.addAll(batches.subList(Math.max(0, size - REMEMBERED_BATCHES + 1), size));
    }
    kept.add(batch);
    return new Producer(id, batchEpoch, kept, nowMs);
  }
}
