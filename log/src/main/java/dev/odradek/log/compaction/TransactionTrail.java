package dev.odradek.log.compaction;

import dev.odradek.log.LogView;
import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.Segment;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Follows the transactions of a log that is read from its start, batch by batch. */
final class TransactionTrail {
  private final LogView view;

  /** Those that overlap the segment being read and have not been passed, by producer. */
  private final Map<Long, Deque<Abort>> aborts = new HashMap<>();

  private final Set<Long> producersAwaitingMarker = new HashSet<>();

  TransactionTrail(LogView view) {
    this.view = view;
  }

  void enter(Segment segment) throws IOException {
    aborts.clear();
    for (Abort abort : view.abortsBetween(segment.baseOffset(), segment.extent().nextOffset())) {
      aborts.computeIfAbsent(abort.producerId(), id -> new ArrayDeque<>()).add(abort);
    }
  }

  /** Notes a batch that is no marker, and returns whether it is aborted. */
  boolean passBatch(BatchView batch) {
    if (!batch.isTransactional()) {
      return false;
    }
    producersAwaitingMarker.add(batch.producerId());
    Deque<Abort> own = aborts.getOrDefault(batch.producerId(), new ArrayDeque<>(0));
    while (!own.isEmpty() && own.element().markerOffset() < batch.baseOffset()) {
      own.remove();
    }
    return !own.isEmpty() && own.element().firstOffset() <= batch.lastOffset();
  }

  /**
   * Returns whether it is spent. Even an empty batch needs it, or a new replica would find an open
   * transaction.
   */
  boolean passMarker(BatchView marker) {
    return !producersAwaitingMarker.remove(marker.producerId());
  }
}
