package dev.odradek.coordinator.transaction;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_ID_MAPPING;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * What each event makes of a transactional id. CONCURRENT_TRANSACTIONS means that the event should
 * be tried again once the markers are written.
 *
 * @param freshIds gives a producer id that was never used, or -1 if there is none for now
 */
public record Rules(Transaction now, long wallMs, LongSupplier freshIds) {
  /**
   * A new producer claims to be nobody. One that recovers from an error claims its present
   * identity.
   */
  public Decision start(Identity claimed, int timeoutMs) {
    if (now.status() == Status.DEAD) {
      return startAfresh(Identity.NOBODY, timeoutMs);
    }
    boolean isNewcomer = claimed.equals(Identity.NOBODY);
    if (now.status().isEnding()) {
      return unchanged(CONCURRENT_TRANSACTIONS);
    }
    if (!isNewcomer
        && claimed.equals(now.predecessor())
        && now.hasRaisedEpoch()
        && now.status() == Status.COMPLETE_ABORT) {
      // The abort has given it its next epoch already.
      return become(Transaction.fresh(now.producer(), claimed, timeoutMs, wallMs));
    }
    if (!isNewcomer && !claimed.equals(now.producer())) {
      return unchanged(claimed.equals(now.predecessor()) ? NONE : PRODUCER_FENCED);
    }
    if (now.status() == Status.ONGOING) {
      Decision abort = endUnderNextEpoch(false, claimed);
      return abort.error() == NONE
          ? new Decision(abort.transaction(), CONCURRENT_TRANSACTIONS)
          : abort;
    }
    return now.producer().isLast()
        ? startAfresh(claimed, timeoutMs)
        : become(Transaction.fresh(now.producer().raised(), claimed, timeoutMs, wallMs));
  }

  private Decision startAfresh(Identity predecessor, int timeoutMs) {
    long id = freshIds.getAsLong();
    return id < 0
        ? unchanged(COORDINATOR_LOAD_IN_PROGRESS)
        : become(Transaction.fresh(Identity.firstOf(id), predecessor, timeoutMs, wallMs));
  }

  public Decision add(Identity producer, Set<TopicPartition> partitions) {
    Decision check = admit(producer);
    return check.error() != NONE || now.partitions().containsAll(partitions)
        ? check
        : become(now.including(partitions, wallMs));
  }

  /** Whether the producer may write, to the partitions that its transaction has. */
  public Decision admit(Identity producer) {
    return unchanged(
        now.status().isEnding() && producer.equals(now.successor())
            ? CONCURRENT_TRANSACTIONS
            : check(producer));
  }

  private ErrorCode check(Identity producer) {
    if (now.status() == Status.DEAD
        || (producer.id() != now.producer().id() && !producer.equals(now.predecessor()))) {
      return INVALID_PRODUCER_ID_MAPPING;
    }
    return producer.equals(now.producer()) && producer.equals(now.successor())
        ? NONE
        : PRODUCER_FENCED;
  }

  /** The original protocol, in which one epoch serves many transactions. */
  public Decision end(Identity producer, boolean commits) {
    ErrorCode error = check(producer);
    if (error != NONE) {
      return unchanged(error);
    }
    return now.status() == Status.ONGOING ? become(now.ending(commits, wallMs)) : repeat(commits);
  }

  /**
   * KIP-890: the end uses the epoch up, so no late request of this transaction can touch the next.
   */
  public Decision endAndRaiseEpoch(Identity producer, boolean commits) {
    if (now.hasRaisedEpoch()
        && producer.equals(now.predecessor())
        && !producer.equals(Identity.NOBODY)) {
      return repeat(commits);
    }
    Decision check = admit(producer);
    if (check.error() != NONE) {
      return check;
    }
    return commits && now.status() != Status.ONGOING
        ? unchanged(INVALID_TXN_STATE)
        : endUnderNextEpoch(commits, producer);
  }

  private Decision repeat(boolean commits) {
    return unchanged(
        !now.status().hasOutcome(commits)
            ? INVALID_TXN_STATE
            : now.status().isEnding() ? CONCURRENT_TRANSACTIONS : NONE);
  }

  /**
   * Aborts an ongoing transaction. Its producer can no longer commit it, but may abort it and go
   * on.
   */
  public Decision timeOut() {
    return now.status() == Status.ONGOING
        ? endUnderNextEpoch(false, now.producer())
        : unchanged(NONE);
  }

  private Decision endUnderNextEpoch(boolean commits, Identity askedBy) {
    long freshId = now.producer().isLast() ? freshIds.getAsLong() : -1;
    return now.producer().isLast() && freshId < 0
        ? unchanged(COORDINATOR_LOAD_IN_PROGRESS)
        : become(now.ending(commits, wallMs).underNextEpoch(askedBy, freshId));
  }

  public Decision complete() {
    return become(now.completed(wallMs));
  }

  public Decision forgetIfIdleFor(long idleMs) {
    return now.status().isAtRest() && wallMs - now.updatedMs() >= idleMs
        ? become(Transaction.ABSENT)
        : unchanged(NONE);
  }

  public Decision unchanged(ErrorCode error) {
    return new Decision(now, error);
  }

  private static Decision become(Transaction next) {
    return new Decision(next, NONE);
  }
}
