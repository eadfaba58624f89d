package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.log.segment.LogSegment;
import dev.odradek.log.state.EvictedProducers;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Detects a duplicate by scanning the batch headers in the log, for a producer whose state {@code
 * ProducerBudget} has evicted. {@link EvictedProducers} limits which batches need the search and
 * which offsets it covers.
 */
public record DuplicateBatchSearch(PartitionLog log, BatchView batch) {
  /** Returns true if the batch may duplicate one from an evicted producer. It does no I/O. */
  public boolean isNeeded() {
    return log.evictedProducers().mayHaveWritten(batch);
  }

  /**
   * Returns the offsets of the original batch, if the log has one. It holds no lock and may read a
   * lot, so it must not run on a network thread.
   */
  public Optional<AppendResult> run() throws IOException {
    EvictedProducers evicted = log.evictedProducers();
    return log.read(view -> search(view, evicted));
  }

  private Optional<AppendResult> search(LogView view, EvictedProducers evicted) throws IOException {
    List<AppendResult> found = new ArrayList<>(1);
    long timestamp = batch.hasLogAppendTime() ? BatchView.NO_TIMESTAMP : batch.maxTimestamp();
    List<LogSegment> segments = view.segmentsFrom(evicted.firstOffset());
    // The newest segment is searched first, because a retry soon follows its original.
    for (int i = segments.size() - 1; i >= 0 && found.isEmpty(); i--) {
      LogSegment segment = segments.get(i);
      if (segment.baseOffset() <= evicted.lastOffset()
          && segment.bounds().maxTimestamp() >= timestamp) {
        LogView.scan(
            segment,
            Math.max(evicted.firstOffset(), timestamp < 0 ? 0 : segment.offsetBefore(timestamp)),
            evicted.lastOffset() + 1,
            cursor -> !(isOriginal(cursor.header()) && found.add(resultOf(cursor.header()))));
      }
    }
    return found.stream().findAny();
  }

  private boolean isOriginal(BatchView stored) {
    return stored.producerId() == batch.producerId()
        && stored.producerEpoch() == batch.producerEpoch()
        && stored.baseSequence() == batch.baseSequence()
        && stored.lastOffsetDelta() == batch.lastOffsetDelta();
  }

  private static AppendResult resultOf(BatchView stored) {
    return new AppendResult(
        NONE, stored.baseOffset(), stored.lastOffset() + 1, stored.maxTimestamp());
  }
}
