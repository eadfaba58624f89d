package dev.odradek.log;

import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.List;

/** The aborted transactions near a scan's position, since a log may have millions of them. */
public final class AbortedBatches {
  private static final long OFFSETS = 2000;

  private final LogView view;
  private List<AbortedTxn> aborted = List.of();
  private long untilOffset;

  public AbortedBatches(LogView view) {
    this.view = view;
  }

  /** Returns true if the batch is of an aborted transaction. Ask in the order of the offsets. */
  public boolean contains(BatchView batch) throws IOException {
    if (!batch.isTransactional()) {
      return false;
    }
    long offset = batch.baseOffset();
    long producerId = batch.producerId();
    if (offset >= untilOffset) {
      untilOffset = offset + OFFSETS;
      aborted = view.abortedTxnsBetween(offset, untilOffset);
    }
    return aborted.stream()
        .anyMatch(
            each ->
                each.producerId() == producerId
                    && each.firstOffset() <= offset
                    && offset < each.markerOffset());
  }
}
