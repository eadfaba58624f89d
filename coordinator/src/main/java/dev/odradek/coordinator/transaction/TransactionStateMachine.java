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
 * @param newProducerIds gives a producer id that was never used, or -1 if there is none for now
 */
public record TransactionStateMachine(
    TransactionMetadata current, long wallMs, LongSupplier newProducerIds) {
  /**
   * A new producer claims to be nobody. One that recovers from an error claims its present
   * identity.
   */
  public TxnTransition initProducerId(ProducerIdAndEpoch claimed, int timeoutMs) {
    if (current.state() == TransactionState.DEAD) {
      return initWithNewProducerId(ProducerIdAndEpoch.NO_PRODUCER, timeoutMs);
    }
    boolean isNewInstance = claimed.equals(ProducerIdAndEpoch.NO_PRODUCER);
    if (current.state().isPrepared()) {
      return unchanged(CONCURRENT_TRANSACTIONS);
    }
    if (!isNewInstance
        && claimed.equals(current.previousProducer())
        && current.hasBumpedEpoch()
        && current.state() == TransactionState.COMPLETE_ABORT) {
      // The abort has given it its next epoch already.
      return transitionTo(
          TransactionMetadata.empty(current.producer(), claimed, timeoutMs, wallMs));
    }
    if (!isNewInstance && !claimed.equals(current.producer())) {
      return unchanged(claimed.equals(current.previousProducer()) ? NONE : PRODUCER_FENCED);
    }
    if (current.state() == TransactionState.ONGOING) {
      TxnTransition abort = prepareWithEpochBump(false, claimed);
      return abort.error() == NONE
          ? new TxnTransition(abort.transaction(), CONCURRENT_TRANSACTIONS)
          : abort;
    }
    return current.producer().isEpochExhausted()
        ? initWithNewProducerId(claimed, timeoutMs)
        : transitionTo(
            TransactionMetadata.empty(
                current.producer().withBumpedEpoch(), claimed, timeoutMs, wallMs));
  }

  private TxnTransition initWithNewProducerId(ProducerIdAndEpoch previousProducer, int timeoutMs) {
    long id = newProducerIds.getAsLong();
    return id < 0
        ? unchanged(COORDINATOR_LOAD_IN_PROGRESS)
        : transitionTo(
            TransactionMetadata.empty(
                ProducerIdAndEpoch.withFirstEpoch(id), previousProducer, timeoutMs, wallMs));
  }

  public TxnTransition addPartitions(ProducerIdAndEpoch producer, Set<TopicPartition> partitions) {
    TxnTransition verified = verifyProducer(producer);
    return verified.error() != NONE || current.partitions().containsAll(partitions)
        ? verified
        : transitionTo(current.withPartitions(partitions, wallMs));
  }

  /** Whether the producer may write, to the partitions that its transaction has. */
  public TxnTransition verifyProducer(ProducerIdAndEpoch producer) {
    return unchanged(
        current.state().isPrepared() && producer.equals(current.nextProducer())
            ? CONCURRENT_TRANSACTIONS
            : validateProducer(producer));
  }

  private ErrorCode validateProducer(ProducerIdAndEpoch producer) {
    if (current.state() == TransactionState.DEAD
        || (producer.id() != current.producer().id()
            && !producer.equals(current.previousProducer()))) {
      return INVALID_PRODUCER_ID_MAPPING;
    }
    return producer.equals(current.producer()) && producer.equals(current.nextProducer())
        ? NONE
        : PRODUCER_FENCED;
  }

  /** The original protocol, in which one epoch serves many transactions. */
  public TxnTransition endTxn(ProducerIdAndEpoch producer, boolean isCommit) {
    ErrorCode error = validateProducer(producer);
    if (error != NONE) {
      return unchanged(error);
    }
    return current.state() == TransactionState.ONGOING
        ? transitionTo(current.prepared(isCommit, wallMs))
        : retryEndTxn(isCommit);
  }

  /**
   * KIP-890: the end uses the epoch up, so no late request of this transaction can touch the next.
   */
  public TxnTransition endTxnWithEpochBump(ProducerIdAndEpoch producer, boolean isCommit) {
    if (current.hasBumpedEpoch()
        && producer.equals(current.previousProducer())
        && !producer.equals(ProducerIdAndEpoch.NO_PRODUCER)) {
      return retryEndTxn(isCommit);
    }
    TxnTransition verified = verifyProducer(producer);
    if (verified.error() != NONE) {
      return verified;
    }
    return isCommit && current.state() != TransactionState.ONGOING
        ? unchanged(INVALID_TXN_STATE)
        : prepareWithEpochBump(isCommit, producer);
  }

  private TxnTransition retryEndTxn(boolean isCommit) {
    return unchanged(
        !current.state().hasOutcome(isCommit)
            ? INVALID_TXN_STATE
            : current.state().isPrepared() ? CONCURRENT_TRANSACTIONS : NONE);
  }

  /**
   * Aborts an ongoing transaction. Its producer can no longer commit it, but may abort it and go
   * on.
   */
  public TxnTransition abortOnTimeout() {
    return current.state() == TransactionState.ONGOING
        ? prepareWithEpochBump(false, current.producer())
        : unchanged(NONE);
  }

  private TxnTransition prepareWithEpochBump(boolean isCommit, ProducerIdAndEpoch requester) {
    long newProducerId = current.producer().isEpochExhausted() ? newProducerIds.getAsLong() : -1;
    return current.producer().isEpochExhausted() && newProducerId < 0
        ? unchanged(COORDINATOR_LOAD_IN_PROGRESS)
        : transitionTo(
            current.prepared(isCommit, wallMs).withBumpedEpoch(requester, newProducerId));
  }

  public TxnTransition complete() {
    return transitionTo(current.completed(wallMs));
  }

  public TxnTransition expireIfIdleFor(long idleMs) {
    return current.state().isIdle() && wallMs - current.updatedMs() >= idleMs
        ? transitionTo(TransactionMetadata.ABSENT)
        : unchanged(NONE);
  }

  public TxnTransition unchanged(ErrorCode error) {
    return new TxnTransition(current, error);
  }

  private static TxnTransition transitionTo(TransactionMetadata next) {
    return new TxnTransition(next, NONE);
  }
}
