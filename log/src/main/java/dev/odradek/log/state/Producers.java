package dev.odradek.log.state;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static dev.odradek.protocol.ErrorCode.TRANSACTION_COORDINATOR_FENCED;

import dev.odradek.log.segment.Abort;
import dev.odradek.log.state.Producer.Transactions;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.protocol.record.Marker;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Decides whether a producer's batch or marker is its next one, a retry or a mistake. */
public final class Producers {
  private record Ended(long firstOffset, long markerOffset) {}

  private final Map<Long, Producer> byId = new HashMap<>();

  /** Where each open transaction begins. */
  private final TreeSet<Long> open = new TreeSet<>();

  /**
   * Those whose markers are not yet committed. Both offsets rise: one that lies within a later one
   * is left out.
   */
  private final Deque<Ended> ended = new ArrayDeque<>(0);

  public Producers() {}

  Producers(Collection<Producer> stored) {
    for (Producer producer : stored) {
      byId.put(producer.id(), producer);
      if (producer.isInTransaction()) {
        open.add(producer.transactions().openFromOffset());
      }
    }
  }

  public Producer find(long id) {
    Producer known = byId.get(id);
    return known == null ? Producer.unknown(id) : known;
  }

  /** The batch in the log of which {@code batch} is a retry, if there is one. */
  public Producer.@Nullable Batch originalOf(BatchView batch) {
    Producer producer = find(batch.producerId());
    if (batch.hasSequence() && producer.epoch() == batch.producerEpoch()) {
      for (Producer.Batch earlier : producer.batches()) {
        if (earlier.lastSequence() == batch.lastSequence()
            && earlier.offsetDelta() == batch.lastOffsetDelta()) {
          return earlier;
        }
      }
    }
    return null;
  }

  /** Why a batch that is no retry cannot be appended at {@code offset}, if there is a reason. */
  public ErrorCode check(BatchView batch, long offset, Clearance clearance) {
    Producer producer = find(batch.producerId());
    if (batch.producerEpoch() < producer.epoch()) {
      return INVALID_PRODUCER_EPOCH;
    }
    if (producer.isInTransaction()) {
      if (!batch.isTransactional() || batch.producerEpoch() != producer.epoch()) {
        return INVALID_TXN_STATE;
      }
    } else if (batch.isTransactional()
        && producer.transactions().markerOffset() >= clearance.askedAtOffset()) {
      // With an epoch of its own, the marker was the last transaction's, and the batch may try
      // again.
      return clearance.hasOwnEpoch() ? CONCURRENT_TRANSACTIONS : INVALID_TXN_STATE;
    }
    // Its state may have expired. But if it must have begun at 0, an earlier batch was lost.
    boolean mayStartAnywhere = producer.epoch() < 0 && offset > 0 && !clearance.hasOwnEpoch();
    int expectedSequence =
        batch.producerEpoch() > producer.epoch()
            ? 0
            : (producer.latest().lastSequence() + 1) & Integer.MAX_VALUE;
    return !batch.hasSequence() || mayStartAnywhere || batch.baseSequence() == expectedSequence
        ? NONE
        : OUT_OF_ORDER_SEQUENCE_NUMBER;
  }

  /** Why the marker cannot be appended, if there is a reason. */
  public ErrorCode check(Marker marker) {
    Producer producer = find(marker.producerId());
    boolean isOfEarlierTransaction =
        marker.raisesEpoch()
            && marker.producerEpoch() == producer.epoch()
            && producer.isInTransaction();
    if (marker.producerEpoch() < producer.epoch() || isOfEarlierTransaction) {
      return INVALID_PRODUCER_EPOCH;
    }
    return marker.coordinatorEpoch() < producer.transactions().coordinatorEpoch()
        ? TRANSACTION_COORDINATOR_FENCED
        : NONE;
  }

  /** The transaction that the batch is about to abort, if any. A control batch has to be whole. */
  public @Nullable Abort abortedBy(BatchView batch) {
    Marker marker = batch.isControl() ? Marker.in(batch) : null;
    if (marker == null || marker.commits() || !find(marker.producerId()).isInTransaction()) {
      return null;
    }
    long firstOffset = find(marker.producerId()).transactions().openFromOffset();
    long stableOffset =
        open.stream()
            .filter(other -> other != firstOffset)
            .findFirst()
            .orElse(batch.lastOffset() + 1);
    return new Abort(marker.producerId(), firstOffset, batch.lastOffset(), stableOffset);
  }

  /** Notes a batch that is now in the log. A control batch has to be whole. */
  public void record(BatchView batch, long nowMs) {
    if (batch.hasProducerId()) {
      Producer producer = find(batch.producerId());
      Transactions next = advance(producer, batch);
      byId.put(
          producer.id(),
          producer.plus(
              batch.producerEpoch(), Producer.Batch.of(batch), batch.hasSequence(), next, nowMs));
    }
  }

  private Transactions advance(Producer producer, BatchView batch) {
    Transactions now = producer.transactions();
    if (batch.isControl()) {
      Marker marker = Marker.in(batch);
      if (open.remove(now.openFromOffset())) {
        while (!ended.isEmpty() && ended.getLast().firstOffset() > now.openFromOffset()) {
          ended.removeLast();
        }
        ended.add(new Ended(now.openFromOffset(), batch.lastOffset()));
      }
      return new Transactions(
          -1,
          batch.lastOffset(),
          marker == null ? now.coordinatorEpoch() : marker.coordinatorEpoch());
    }
    if (batch.isTransactional() && !producer.isInTransaction()) {
      open.add(batch.baseOffset());
      return new Transactions(batch.baseOffset(), now.markerOffset(), now.coordinatorEpoch());
    }
    return now;
  }

  /** Forgets the transactions that are settled, and gives the start of the first that is not. */
  public long settleBelow(long highWatermark) {
    while (!ended.isEmpty() && ended.getFirst().markerOffset() < highWatermark) {
      ended.removeFirst();
    }
    return Math.min(
        open.isEmpty() ? Long.MAX_VALUE : open.first(),
        ended.isEmpty() ? Long.MAX_VALUE : ended.getFirst().firstOffset());
  }

  public List<Producer> all() {
    return List.copyOf(byId.values());
  }

  public void forgetUnusedSince(long timeMs) {
    byId.values().removeIf(producer -> producer.usedMs() <= timeMs && !producer.isInTransaction());
  }
}
