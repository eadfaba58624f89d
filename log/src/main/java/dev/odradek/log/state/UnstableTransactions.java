package dev.odradek.log.state;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.TreeSet;

/**
 * The transactions that hold back a partition's last stable offset: those that are open, and those
 * whose marker is not yet below the high watermark. Such a marker can still be truncated, so a
 * read_committed consumer must not act on it.
 */
final class UnstableTransactions {
  private record CompletedTxn(long firstOffset, long markerOffset) {}

  private final TreeSet<Long> openFirstOffsets = new TreeSet<>();

  /**
   * The transactions whose marker is not yet replicated. Both offsets increase along the queue: a
   * transaction that lies within a later one is left out, as it can never be the earliest.
   */
  private final Deque<CompletedTxn> unreplicated = new ArrayDeque<>(0);

  int openCount() {
    return openFirstOffsets.size();
  }

  void open(long firstOffset) {
    openFirstOffsets.add(firstOffset);
  }

  /** Ends the transaction that began at {@code firstOffset}, if one is open there. */
  void complete(long firstOffset, long markerOffset) {
    if (openFirstOffsets.remove(firstOffset)) {
      while (!unreplicated.isEmpty() && unreplicated.getLast().firstOffset() > firstOffset) {
        unreplicated.removeLast();
      }
      unreplicated.add(new CompletedTxn(firstOffset, markerOffset));
    }
  }

  Optional<Long> firstOpenOffsetExcept(long firstOffset) {
    return openFirstOffsets.stream().filter(other -> other != firstOffset).findFirst();
  }

  /** See {@link ProducerStateManager#advanceFirstUnstableOffset}. */
  long advanceTo(long highWatermark) {
    while (!unreplicated.isEmpty() && unreplicated.getFirst().markerOffset() < highWatermark) {
      unreplicated.removeFirst();
    }
    return Math.min(
        openFirstOffsets.isEmpty() ? Long.MAX_VALUE : openFirstOffsets.first(),
        unreplicated.isEmpty() ? Long.MAX_VALUE : unreplicated.getFirst().firstOffset());
  }
}
