package dev.odradek.coordinator.transaction;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.TxnMarker;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Tests the exhaustion of a producer id's epochs, which no client reaches within a test. */
class TransactionStateMachineTest {
  private static final ProducerIdAndEpoch LAST =
      new ProducerIdAndEpoch(7, ProducerIdAndEpoch.LAST_EPOCH);
  private static final ProducerIdAndEpoch NEXT = new ProducerIdAndEpoch(8, (short) 0);

  private TransactionMetadata current =
      TransactionMetadata.empty(LAST, ProducerIdAndEpoch.NO_PRODUCER, 1000, 0);
  private long newProducerId = NEXT.id();

  /** Runs the event, and passes the new state through its stored form, as a failover would. */
  private ErrorCode apply(Function<TransactionStateMachine, TxnTransition> event) {
    TxnTransition transition =
        event.apply(new TransactionStateMachine(current, 5, () -> newProducerId));
    var record = new TransactionRecord("id", transition.transaction());
    current = TransactionRecord.decode(record.key(), record.value()).transaction();
    assertThat(current).isEqualTo(transition.transaction());
    return transition.error();
  }

  private ErrorCode begin(ProducerIdAndEpoch producer) {
    return apply(
        stateMachine ->
            stateMachine.addPartitions(producer, Set.of(new TopicPartition("orders", 0))));
  }

  @Test
  void aCommitInTheLastEpochFencesItAndContinuesUnderANewProducerId() {
    begin(LAST);

    assertThat(apply(stateMachine -> stateMachine.endTxnWithEpochBump(LAST, true))).isEqualTo(NONE);
    assertThat(current.marker(3)).isEqualTo(new TxnMarker(7, Short.MAX_VALUE, true, 3, true));
    assertThat(current.nextProducer()).isEqualTo(NEXT);
    assertThat(begin(NEXT)).isEqualTo(CONCURRENT_TRANSACTIONS);
    apply(TransactionStateMachine::complete);

    assertThat(apply(stateMachine -> stateMachine.endTxnWithEpochBump(LAST, true)))
        .as("a retry")
        .isEqualTo(NONE);
    assertThat(List.of(begin(LAST), begin(NEXT))).containsExactly(PRODUCER_FENCED, NONE);
  }

  @Test
  void aTimeoutInTheLastEpochLetsTheProducerAbortAndContinueUnderANewProducerId() {
    begin(LAST);
    apply(TransactionStateMachine::abortOnTimeout);
    apply(TransactionStateMachine::complete);

    assertThat(apply(stateMachine -> stateMachine.endTxnWithEpochBump(LAST, true)))
        .isEqualTo(INVALID_TXN_STATE);
    assertThat(apply(stateMachine -> stateMachine.endTxnWithEpochBump(LAST, false)))
        .isEqualTo(NONE);
    assertThat(current.nextProducer()).isEqualTo(NEXT);
  }

  @Test
  void initProducerIdInTheLastEpochGetsANewIdAndItsRetryGetsTheSame() {
    assertThat(apply(stateMachine -> stateMachine.initProducerId(LAST, 1000))).isEqualTo(NONE);
    newProducerId++;

    assertThat(apply(stateMachine -> stateMachine.initProducerId(LAST, 1000))).isEqualTo(NONE);
    assertThat(current.producer()).isEqualTo(NEXT);
  }

  @Test
  void aNewInstanceAbortsATransactionInTheLastEpochAndFencesItsProducer() {
    begin(LAST);

    assertThat(
            apply(
                stateMachine -> stateMachine.initProducerId(ProducerIdAndEpoch.NO_PRODUCER, 1000)))
        .isEqualTo(CONCURRENT_TRANSACTIONS);
    apply(TransactionStateMachine::complete);
    assertThat(apply(stateMachine -> stateMachine.initProducerId(LAST, 1000)))
        .isEqualTo(PRODUCER_FENCED);
    assertThat(
            apply(
                stateMachine -> stateMachine.initProducerId(ProducerIdAndEpoch.NO_PRODUCER, 1000)))
        .isEqualTo(NONE);
    assertThat(current.producer().id()).isEqualTo(NEXT.id());
  }

  @Test
  void withNoProducerIdAvailableNothingChangesAndTheClientIsToldToRetry() {
    newProducerId = -1;
    assertThat(
            apply(
                stateMachine -> stateMachine.initProducerId(ProducerIdAndEpoch.NO_PRODUCER, 1000)))
        .isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
    begin(LAST);

    assertThat(apply(stateMachine -> stateMachine.endTxnWithEpochBump(LAST, true)))
        .isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
    assertThat(current.state()).isEqualTo(TransactionState.ONGOING);
  }
}
