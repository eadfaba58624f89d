package dev.odradek.log.compaction;

import dev.odradek.log.LogView;
import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Follows the transactions of a log that is read from its start, batch by batch. */
final class CleanedTransactionMetadata {
  private final LogView view;

  /** Those that overlap the segment being read and have not been passed, by producer. */
  private final Map<Long, Deque<AbortedTxn>> abortedTxns = new HashMap<>();

  private final Set<Long> producersAwaitingMarker = new HashSet<>();

  CleanedTransactionMetadata(LogView view) {
    this.view = view;
  }

  void onSegmentStart(LogSegment segment) throws IOException {
    abortedTxns.clear();
    for (AbortedTxn abortedTxn :
        view.abortedTxnsBetween(segment.baseOffset(), segment.bounds().nextOffset())) {
      abortedTxns
          .computeIfAbsent(abortedTxn.producerId(), id -> new ArrayDeque<>())
          .add(abortedTxn);
    }
  }

  /** Notes a batch that is no marker, and returns whether it is aborted. */
  boolean onBatchRead(BatchView batch) {
    if (!batch.isTransactional()) {
      return false;
    }
    producersAwaitingMarker.add(batch.producerId());
    Deque<AbortedTxn> own = abortedTxns.getOrDefault(batch.producerId(), new ArrayDeque<>(0));
    while (!own.isEmpty() && own.element().markerOffset() < batch.baseOffset()) {
      own.remove();
    }
    return !own.isEmpty() && own.element().firstOffset() <= batch.lastOffset();
  }

  /**
   * Returns whether it is spent. Even an empty batch needs it, or a new replica would find an open
   * transaction.
   */
  boolean onMarkerRead(BatchView marker) {
    return !producersAwaitingMarker.remove(marker.producerId());
  }
}
