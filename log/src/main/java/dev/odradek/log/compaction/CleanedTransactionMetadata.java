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

/**
 * Tracks transactions while the cleaner reads a log from its start, as Kafka's class of the same
 * name does. It tells which batches are aborted, and which markers have no batch left before them.
 */
final class CleanedTransactionMetadata {
  private final LogView view;

  /**
   * By producer id, the aborted transactions that overlap the current segment and have not been
   * passed.
   */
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

  /** Takes the next data batch, and returns true if it belongs to an aborted transaction. */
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
   * Takes the next marker, and returns true if no batch of its transaction is left. Even an empty
   * batch needs its marker, or a new replica would see an open transaction.
   */
  boolean onMarkerRead(BatchView marker) {
    return !producersAwaitingMarker.remove(marker.producerId());
  }
}
