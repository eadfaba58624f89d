package dev.odradek.coordinator.delivery;

import static dev.odradek.coordinator.delivery.DeliveryState.ACQUIRED;
import static dev.odradek.coordinator.delivery.DeliveryState.ARCHIVED;
import static dev.odradek.coordinator.delivery.DeliveryState.AVAILABLE;

import dev.odradek.coordinator.delivery.OffsetRanges.Range;
import java.util.ArrayList;
import java.util.List;

/**
 * Chooses the records that one fetch acquires. The reader offers it the log's batches in order,
 * from the window's next fetch offset on. Nothing changes before {@link #commit}, so a read that
 * fails costs no delivery.
 *
 * <p>A record that has come back often may be crashing its consumers, and would take the records
 * beside it to the delivery limit too. From half of the limit on, such records are handed out apart
 * from all others, in parts that halve with each delivery, and singly for the last.
 */
public final class Acquisition {
  /**
   * What a fetch asks for.
   *
   * @param isRecordLimit false if {@code maxRecords} may be passed, to end on a whole batch
   * @param batchSize the number of records after which the next batch begins a new range in the
   *     result
   */
  public record Request(String member, int maxRecords, boolean isRecordLimit, int batchSize) {}

  private final DeliveryWindow window;
  private final Request request;
  private final DeliveryLimits limits;
  private final List<StateBatch> acquired = new ArrayList<>(2);
  private final List<StateBatch> skipped = new ArrayList<>(0);
  private long nextOffset;
  private long startOffset;
  private long acquiredCount;
  private boolean isComplete;

  public Acquisition(
      DeliveryWindow window, Request request, DeliveryLimits limits, long fromOffset) {
    this.window = window;
    this.request = request;
    this.limits = limits;
    nextOffset = fromOffset;
    startOffset = window.startOffset();
  }

  /** Passes over offsets that have nothing to deliver, up to but not including this one. */
  public void skipUntil(long offset) {
    if (offset > nextOffset) {
      skipped.addAll(availableUntil(offset - 1));
      // What is skipped at the very front does not count against the limit of locks.
      boolean isAtFront = nextOffset == startOffset && nextOffset >= window.endOffset();
      startOffset = isAtFront ? offset : startOffset;
      nextOffset = offset;
    }
  }

  /** Offers a batch of records. Returns true if later batches may be acquired too. */
  public boolean offer(long baseOffset, long lastOffset) {
    skipUntil(baseOffset);
    long countBefore = acquiredCount;
    for (StateBatch part : availableUntil(lastOffset)) {
      long count = countToTake(part);
      if (count > 0) {
        add(part, count, acquiredCount == countBefore);
      }
      if (isComplete || count < part.size()) {
        return false;
      }
    }
    nextOffset = lastOffset + 1;
    return acquiredCount < request.maxRecords();
  }

  private List<StateBatch> availableUntil(long lastOffset) {
    List<StateBatch> parts = new ArrayList<>(1);
    for (Range<Delivery> range : window.ranges.between(nextOffset, lastOffset)) {
      if (range.value().state() == AVAILABLE) {
        parts.add(new StateBatch(range.first(), range.last(), AVAILABLE, range.value().count()));
      }
    }
    if (lastOffset >= window.endOffset()) {
      parts.add(new StateBatch(Math.max(nextOffset, window.endOffset()), lastOffset, AVAILABLE, 0));
    }
    return parts;
  }

  private long countToTake(StateBatch part) {
    long wanted = request.maxRecords() - acquiredCount;
    int limit = limits.deliveryCountLimit();
    int suspectCount = Math.max(2, (limit + 1) / 2);
    if (part.deliveryCount() >= suspectCount) {
      isComplete = true;
      if (!acquired.isEmpty()) {
        return 0;
      }
      return part.deliveryCount() >= limit - 1
          ? 1
          : Math.max(
              1,
              Math.min(part.size(), wanted)
                  >> Math.min(Integer.SIZE, part.deliveryCount() - suspectCount + 1));
    }
    long room =
        part.first() < window.endOffset()
            ? part.size()
            : limits.maxRecordLocks() - (part.first() - startOffset);
    if (request.isRecordLimit()) {
      return Math.max(0, Math.min(part.size(), Math.min(wanted, room)));
    }
    return room > 0 ? part.size() : 0;
  }

  private void add(StateBatch part, long count, boolean beginsBatch) {
    StateBatch last = acquired.isEmpty() ? null : acquired.get(acquired.size() - 1);
    long first = part.first();
    if (last != null
        && last.last() + 1 == first
        && last.deliveryCount() == part.deliveryCount() + 1
        && !(beginsBatch && !request.isRecordLimit() && last.size() >= request.batchSize())) {
      first = acquired.remove(acquired.size() - 1).first();
    }
    acquired.add(
        new StateBatch(first, part.first() + count - 1, ACQUIRED, part.deliveryCount() + 1));
    acquiredCount += count;
  }

  /** Returns the records that have been chosen, in order and with their new delivery counts. */
  public List<StateBatch> acquired() {
    return acquired;
  }

  public long acquiredCount() {
    return acquiredCount;
  }

  public boolean hasSkipped() {
    return !skipped.isEmpty();
  }

  /**
   * Locks the chosen records, and archives those that were passed over. The window must not have
   * changed.
   */
  public void commit(long nowMs) {
    skipped.forEach(part -> window.put(part.first(), part.last(), Delivery.of(ARCHIVED, 0)));
    acquired.forEach(
        part ->
            window.put(
                part.first(),
                part.last(),
                Delivery.acquired(
                    part.deliveryCount(), request.member(), nowMs + limits.lockDurationMs())));
    window.advanceStart();
  }
}
