package dev.odradek.coordinator.delivery;

import static dev.odradek.coordinator.delivery.DeliveryState.ACKNOWLEDGED;
import static dev.odradek.coordinator.delivery.DeliveryState.ACQUIRED;
import static dev.odradek.coordinator.delivery.DeliveryState.ARCHIVED;
import static dev.odradek.coordinator.delivery.DeliveryState.AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD_STATE;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.coordinator.delivery.OffsetRanges.Range;
import dev.odradek.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of one partition that are in flight for one share group, as the partition's leader
 * knows them. Kafka's counterpart is {@code SharePartition}. {@link DeliveryState} lists the
 * transitions.
 *
 * <p>Every record below the start offset is finished, none from the end offset on has been
 * delivered, and each in between has a {@link Delivery}.
 *
 * <p>An acquisition is not stored, so a new leader delivers again what was not acknowledged. Every
 * step out of ACQUIRED is stored first: the method returns a {@link StateWrite}, and the records
 * stay acquired until {@link #onWriteDone}. So a record is never delivered to a second member, or
 * passed by the start offset, on the strength of something that a new leader would not find.
 */
public final class DeliveryWindow {
  public static final long NO_OFFSET = -1;

  final OffsetRanges<Delivery> ranges = new OffsetRanges<>();
  private long startOffset;
  private long endOffset;
  private long sentStartOffset;
  private long storedStartOffset;
  private long lastWriteId;

  /** Creates the window that a new leader starts with. */
  public DeliveryWindow(long startOffset, List<StateBatch> stored) {
    this.startOffset = startOffset;
    endOffset = startOffset;
    sentStartOffset = startOffset;
    storedStartOffset = startOffset;
    for (StateBatch batch : stored) {
      if (batch.last() >= startOffset) {
        put(
            Math.max(batch.first(), startOffset),
            batch.last(),
            Delivery.of(batch.state(), batch.deliveryCount()));
      }
    }
    advanceStart();
  }

  public long startOffset() {
    return startOffset;
  }

  public long endOffset() {
    return endOffset;
  }

  public int rangeCount() {
    return ranges.size();
  }

  void put(long first, long last, Delivery delivery) {
    if (first > endOffset) {
      ranges.put(endOffset, first - 1, Delivery.NEW);
    }
    ranges.put(first, last, delivery);
    endOffset = Math.max(endOffset, last + 1);
  }

  void advanceStart() {
    advanceStartTo(ranges.endOfRun(startOffset, each -> each.state().isFinished()));
  }

  private void advanceStartTo(long offset) {
    if (offset > startOffset) {
      ranges.removeBelow(offset);
      startOffset = offset;
      endOffset = Math.max(endOffset, offset);
    }
  }

  /** Gives up the records that retention or DeleteRecords has removed. */
  public void followLogStart(long logStartOffset) {
    if (logStartOffset > startOffset) {
      advanceStartTo(logStartOffset);
      advanceStart();
    }
  }

  /**
   * Returns the offset at which a fetch should read, or {@link #NO_OFFSET} if all is in flight that
   * may be.
   */
  public long nextFetchOffset(DeliveryLimits limits) {
    long firstAvailable = ranges.endOfRun(startOffset, each -> each.state() != AVAILABLE);
    return firstAvailable < endOffset || endOffset - startOffset < limits.maxRecordLocks()
        ? firstAvailable
        : NO_OFFSET;
  }

  /**
   * Returns the error for acknowledgements that are in order, or {@code NONE} if the member holds
   * all of their records.
   */
  public ErrorCode validate(String member, List<Acknowledgement> acknowledgements) {
    long previousLast = NO_OFFSET;
    for (Acknowledgement each : acknowledgements) {
      if (each.first() == previousLast && previousLast >= startOffset) {
        return INVALID_RECORD_STATE;
      }
      previousLast = each.last();
      // As in Kafka, what is below the start offset is passed over. Retention may have taken it.
      if (each.last() >= endOffset) {
        return each.first() >= endOffset || ranges.size() == 0
            ? INVALID_RECORD_STATE
            : INVALID_REQUEST;
      }
      if (!ranges.between(each.first(), each.last()).stream()
          .allMatch(range -> range.value().isLocked() && range.value().holder().equals(member))) {
        return INVALID_RECORD_STATE;
      }
    }
    return NONE;
  }

  /**
   * Applies acknowledgements that {@link #validate} has accepted. Returns null if none has to be
   * stored.
   */
  public @Nullable StateWrite acknowledge(
      List<Acknowledgement> acknowledgements, DeliveryLimits limits, long nowMs) {
    List<StateBatch> changes = new ArrayList<>();
    boolean needsStartOffset = false;
    for (Acknowledgement each : acknowledgements) {
      // What is below the start offset counts as acknowledged, so no later leader may deliver it.
      needsStartOffset |=
          Math.max(each.first(), storedStartOffset) < Math.min(each.last() + 1, startOffset);
      for (Range<Delivery> range : ranges.between(each.first(), each.last())) {
        int count = range.value().count();
        DeliveryState next =
            switch (each.type()) {
              case GAP -> ARCHIVED;
              case ACCEPT -> ACKNOWLEDGED;
              case RELEASE -> limits.stateAfterRelease(count);
              case REJECT -> limits.stateAfterReject();
              case RENEW -> ACQUIRED;
            };
        if (next == ACQUIRED) {
          ranges.put(
              range.first(),
              range.last(),
              range.value().lockedUntil(nowMs + limits.lockDurationMs()));
        } else {
          changes.add(new StateBatch(range.first(), range.last(), next, count));
        }
      }
    }
    return changes.isEmpty() && needsStartOffset
        ? newWrite(++lastWriteId, changes)
        : beginWrite(changes);
  }

  /** Ends the locks of a member whose session has ended. Call {@link #expireLocks} next. */
  public void unlockAll(String member, long nowMs) {
    ranges.update(
        startOffset,
        endOffset - 1,
        each ->
            each.state() == ACQUIRED && each.holder().equals(member)
                ? each.lockedUntil(nowMs)
                : each);
  }

  /** Releases the records whose locks have run out. Returns null if there are none. */
  public @Nullable StateWrite expireLocks(DeliveryLimits limits, long nowMs) {
    return beginWrite(
        ranges.all().stream()
            .filter(range -> range.value().isLocked() && range.value().lockDeadlineMs() <= nowMs)
            .map(
                range ->
                    new StateBatch(
                        range.first(),
                        range.last(),
                        limits.stateAfterRelease(range.value().count()),
                        range.value().count()))
            .toList());
  }

  /** Returns when the next lock runs out, or {@link Long#MAX_VALUE}. */
  public long nextLockDeadlineMs() {
    return ranges.all().stream()
        .map(Range::value)
        .filter(Delivery::isLocked)
        .mapToLong(Delivery::lockDeadlineMs)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  public boolean isAnyHeldBy(String member) {
    return ranges.all().stream().anyMatch(range -> range.value().holder().equals(member));
  }

  private @Nullable StateWrite beginWrite(List<StateBatch> changes) {
    if (changes.isEmpty()) {
      return null;
    }
    long id = ++lastWriteId;
    changes.forEach(
        batch ->
            ranges.update(batch.first(), batch.last(), each -> each.awaiting(id, batch.state())));
    return newWrite(id, changes);
  }

  /** The write's start offset counts on this write, but on no other that is still under way. */
  private StateWrite newWrite(long id, List<StateBatch> changes) {
    long start =
        ranges.endOfRun(
            startOffset, each -> (each.writeId() == id ? each.next() : each.state()).isFinished());
    sentStartOffset = Math.max(sentStartOffset, start);
    return new StateWrite(id, start, changes);
  }

  /**
   * Completes the change that a write was for. If it failed, the records are their holder's again
   * or, if their locks have run out meanwhile, are released without that being stored.
   */
  public void onWriteDone(StateWrite write, boolean isStored, DeliveryLimits limits, long nowMs) {
    if (isStored) {
      storedStartOffset = Math.max(storedStartOffset, write.startOffset());
    } else {
      sentStartOffset = storedStartOffset;
    }
    for (StateBatch batch : write.batches()) {
      ranges.update(
          batch.first(),
          batch.last(),
          each -> {
            if (each.writeId() != write.id()) {
              return each;
            }
            if (isStored) {
              return Delivery.of(each.next(), each.count());
            }
            return each.lockDeadlineMs() <= nowMs
                ? Delivery.of(limits.stateAfterRelease(each.count()), each.count())
                : each.awaiting(0, ACQUIRED);
          });
    }
    advanceStart();
  }

  /**
   * Returns a write for a start offset that has moved without one, as over markers, or whose write
   * has failed. Otherwise returns null.
   */
  public @Nullable StateWrite startOffsetWrite() {
    return startOffset > sentStartOffset ? newWrite(++lastWriteId, List.of()) : null;
  }

  /** Returns the records in a state, with their delivery counts. */
  public List<StateBatch> batchesIn(DeliveryState state) {
    return ranges.all().stream()
        .filter(range -> range.value().state() == state)
        .map(range -> new StateBatch(range.first(), range.last(), state, range.value().count()))
        .toList();
  }

  /**
   * Archives records that the dead-letter topic now has. If that is not stored, it gets them again
   * after a failover.
   */
  public StateWrite archive(List<StateBatch> deadLetters) {
    deadLetters.forEach(
        batch -> ranges.update(batch.first(), batch.last(), each -> Delivery.of(ARCHIVED, 0)));
    advanceStart();
    return newWrite(
        ++lastWriteId,
        deadLetters.stream()
            .map(
                batch ->
                    new StateBatch(batch.first(), batch.last(), ARCHIVED, batch.deliveryCount()))
            .toList());
  }
}
