package dev.odradek.log.state;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static dev.odradek.protocol.ErrorCode.TRANSACTION_COORDINATOR_FENCED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_PRODUCER_ID;

import dev.odradek.log.segment.Abort;
import dev.odradek.log.state.Producer.Transactions;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.protocol.record.Marker;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a producer's batch or marker is its next one, a retry or a mistake.
 *
 * <p>The log's lock covers it, but for evictions, which come from any thread. So the table, and
 * what has been evicted from it, are also under this object's lock.
 */
public final class Producers {
  private record Ended(long firstOffset, long markerOffset) {}

  private final ProducerTable byId = new ProducerTable();
  private volatile Evicted evicted = Evicted.NOBODY;
  private volatile @Nullable ProducerBudget budget;
  private long chargedBytes;
  private int chargedTransactions;

  /** Where each open transaction begins. */
  private final TreeSet<Long> open = new TreeSet<>();

  /**
   * Those whose markers are not yet committed. Both offsets rise: one that lies within a later one
   * is left out.
   */
  private final Deque<Ended> ended = new ArrayDeque<>(0);

  /** Counts against the budget from now on, until it is released. */
  public synchronized Producers within(ProducerBudget shared) {
    budget = shared;
    shared.add(this);
    updateCharge();
    return this;
  }

  public synchronized void release() {
    ProducerBudget shared = budget;
    if (shared != null) {
      shared.remove(this);
      shared.charge(-chargedBytes, -chargedTransactions);
      chargedBytes = 0;
      chargedTransactions = 0;
      budget = null;
    }
  }

  private void updateCharge() {
    ProducerBudget shared = budget;
    if (shared != null) {
      shared.charge(byId.heapBytes() - chargedBytes, open.size() - chargedTransactions);
      chargedBytes = byId.heapBytes();
      chargedTransactions = open.size();
    }
  }

  private void enforceBudget() {
    ProducerBudget shared = budget;
    if (shared != null) {
      shared.enforce();
    }
  }

  /** Takes in a producer from a snapshot. */
  void restore(Producer producer) {
    synchronized (this) {
      if (producer.isInTransaction()) {
        open.add(producer.transactions().openFromOffset());
      }
      byId.put(producer);
      updateCharge();
    }
    enforceBudget();
  }

  synchronized void restore(Evicted stored) {
    evicted = evicted.and(stored);
  }

  public synchronized Producer find(long id) {
    Producer known = byId.get(id);
    return known == null ? Producer.unknown(id) : known;
  }

  public Evicted evicted() {
    return evicted;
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

  /** Why a batch that is no retry cannot be appended, if there is a reason. */
  public ErrorCode check(BatchView batch, Clearance clearance) {
    Producer producer = find(batch.producerId());
    if (batch.producerEpoch() < producer.epoch()) {
      return INVALID_PRODUCER_EPOCH;
    }
    if (producer.isInTransaction()) {
      if (!batch.isTransactional() || batch.producerEpoch() != producer.epoch()) {
        return INVALID_TXN_STATE;
      }
    } else if (batch.isTransactional()) {
      if (markerOffsetOf(producer) >= clearance.askedAtOffset()) {
        // With an epoch of its own, the marker was the last transaction's, and the batch may try
        // again.
        return clearance.hasOwnEpoch() ? CONCURRENT_TRANSACTIONS : INVALID_TXN_STATE;
      }
      ProducerBudget shared = budget;
      if (batch.hasSequence() && shared != null && !shared.hasRoomForTransaction()) {
        return NOT_ENOUGH_REPLICAS; // Every client tries again after this error.
      }
    }
    return batch.hasSequence() ? checkSequence(producer, batch, clearance) : NONE;
  }

  private long markerOffsetOf(Producer producer) {
    return producer.epoch() < 0 && evicted.mayInclude(producer.id())
        ? evicted.markerOffset()
        : producer.transactions().markerOffset();
  }

  private ErrorCode checkSequence(Producer producer, BatchView batch, Clearance clearance) {
    int expectedSequence =
        batch.producerEpoch() > producer.epoch()
            ? 0
            : (producer.latest().lastSequence() + 1) & Integer.MAX_VALUE;
    boolean isNext = batch.baseSequence() == expectedSequence;
    boolean isUnknown = producer.epoch() < 0;
    // Its state may have expired, or gone with its topic. But each new epoch begins at 0.
    boolean mayStartAnywhere = isUnknown && !clearance.hasOwnEpoch();
    boolean mayBeRetry = (isUnknown || !isNext) && evicted.mayHaveWritten(batch);
    if (clearance.stopsAtUnknownProducer() && (mayBeRetry || (mayStartAnywhere && !isNext))) {
      return UNKNOWN_PRODUCER_ID;
    }
    return isNext || mayStartAnywhere ? NONE : OUT_OF_ORDER_SEQUENCE_NUMBER;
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
      store(batch, nowMs);
      enforceBudget();
    }
  }

  private synchronized void store(BatchView batch, long nowMs) {
    Producer producer = find(batch.producerId());
    Transactions next = advance(producer, batch);
    byId.put(
        producer.plus(
            batch.producerEpoch(), Producer.Batch.of(batch), batch.hasSequence(), next, nowMs));
    updateCharge();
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

  /** As they are now, in no order. Each is unpacked only when it is asked for. */
  public synchronized List<Producer> all() {
    List<byte[]> packed = byId.packed();
    return new AbstractList<>() {
      @Override
      public Producer get(int index) {
        return PackedProducer.unpack(packed.get(index));
      }

      @Override
      public int size() {
        return packed.size();
      }
    };
  }

  /** Lets producers expire, after which their retries need not be recognized. */
  public synchronized void forgetUnusedSince(long timeMs) {
    byId.removeIdleSince(timeMs, expired -> {});
    if (evicted.usedMs() <= timeMs) {
      evicted = Evicted.NOBODY;
    }
    updateCharge();
  }

  synchronized void evictUnusedSince(long timeMs) {
    byId.removeIdleSince(timeMs, each -> evicted = evicted.plus(PackedProducer.unpack(each)));
    updateCharge();
  }

  synchronized void forEachIdle(Consumer<byte[]> action) {
    byId.packed().stream().filter(each -> !PackedProducer.isInTransaction(each)).forEach(action);
  }
}
