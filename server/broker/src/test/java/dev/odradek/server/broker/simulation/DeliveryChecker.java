package dev.odradek.server.broker.simulation;

import dev.odradek.coordinator.delivery.Acknowledgement;
import dev.odradek.protocol.TopicPartition;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;

/**
 * Remembers what a share group did with each record of one partition, and checks the brokers
 * against that.
 */
final class DeliveryChecker {
  /** What a share group owes an offset. */
  enum Duty {
    DELIVER,
    /** The offset is a marker or, under read_committed, an aborted record. */
    WITHHOLD,
    /** A client has asked for the record to be deleted. */
    EITHER,
    NOT_KNOWN_YET
  }

  private static final class History {
    final Set<Acknowledgement.Type> sent = EnumSet.noneOf(Acknowledgement.Type.class);
    int highestCount;
    long finishedAtMs = Long.MAX_VALUE;
    BooleanSupplier isHeld = () -> false;
  }

  final TopicPartition name;
  private final LongFunction<Duty> duties;
  private final int deliveryLimit;
  private final Map<Long, History> histories = new HashMap<>();
  private final Set<Long> givenUp = new TreeSet<>();
  private long checkedUntil;

  DeliveryChecker(TopicPartition name, LongFunction<Duty> duties, int deliveryLimit) {
    this.name = name;
    this.duties = duties;
    this.deliveryLimit = deliveryLimit;
  }

  private History historyOf(long offset) {
    return histories.computeIfAbsent(offset, key -> new History());
  }

  /** Checks an acquisition as the broker makes it, whether or not its response will arrive. */
  void onAcquired(long offset, int count, long fetchSentMs) {
    History history = historyOf(offset);
    check(
        fetchSentMs <= history.finishedAtMs,
        offset,
        "is delivered after a member was told that it is finished");
    check(count >= 1 && count <= deliveryLimit, offset, "has a delivery count out of range");
    history.highestCount = Math.max(history.highestCount, count);
  }

  /** Checks a record that has reached a member, which may rely on its lock while {@code isHeld}. */
  void onReceived(long offset, BooleanSupplier isHeld) {
    if (isHeld.getAsBoolean()) {
      History history = historyOf(offset);
      check(!history.isHeld.getAsBoolean(), offset, "is held twice");
      history.isHeld = isHeld;
    }
  }

  /**
   * An acknowledgement may take effect from now on, even if its member gets an error or no
   * response.
   */
  void onSent(long offset, Acknowledgement.Type type) {
    historyOf(offset).sent.add(type);
  }

  void onFinished(long offset, long nowMs) {
    History history = historyOf(offset);
    history.finishedAtMs = Math.min(history.finishedAtMs, nowMs);
  }

  /** Checks that the group had a reason to pass each offset below its start offset. */
  void onStartOffset(long startOffset) {
    for (; checkedUntil < startOffset; checkedUntil++) {
      History history = historyOf(checkedUntil);
      Duty duty = duties.apply(checkedUntil);
      if (duty == Duty.NOT_KNOWN_YET) {
        return;
      }
      check(
          duty != Duty.WITHHOLD || history.highestCount == 0,
          checkedUntil,
          "is aborted or a marker, but was delivered");
      if (duty == Duty.DELIVER
          && !history.sent.contains(Acknowledgement.Type.ACCEPT)
          && !history.sent.contains(Acknowledgement.Type.GAP)) {
        check(mayBeGivenUp(history), checkedUntil, "was skipped or archived without cause");
        givenUp.add(checkedUntil);
      }
    }
  }

  private boolean mayBeGivenUp(History history) {
    return history.sent.contains(Acknowledgement.Type.REJECT)
        || history.highestCount == deliveryLimit;
  }

  long checkedUntil() {
    return checkedUntil;
  }

  /** Checks the offsets that the dead-letter topic names. It may name one more than once. */
  void checkDeadLetters(Set<Long> offsets) {
    offsets.forEach(
        offset -> check(mayBeGivenUp(historyOf(offset)), offset, "is a dead letter without cause"));
    givenUp.forEach(
        offset -> check(offsets.contains(offset), offset, "was archived without a dead letter"));
  }

  private void check(boolean holds, long offset, String otherwise) {
    if (!holds) {
      History history = historyOf(offset);
      throw new AssertionError(
          "%s: offset %d %s. It got to delivery %d of %d, and members sent %s"
              .formatted(
                  name, offset, otherwise, history.highestCount, deliveryLimit, history.sent));
    }
  }
}
