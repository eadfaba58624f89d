package dev.odradek.coordinator.transaction;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.record.Marker;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The end of a producer id's epochs, which no client reaches in a test's time. */
class RulesTest {
  private static final Identity LAST = new Identity(7, Identity.LAST_EPOCH);
  private static final Identity NEXT = new Identity(8, (short) 0);

  private Transaction now = Transaction.fresh(LAST, Identity.NOBODY, 1000, 0);
  private long freshId = NEXT.id();

  /** The state goes through its stored form, as it would if another coordinator took over. */
  private ErrorCode apply(Function<Rules, Decision> event) {
    Decision decision = event.apply(new Rules(now, 5, () -> freshId));
    var record = new TransactionRecord("id", decision.transaction());
    now = TransactionRecord.decode(record.key(), record.value()).transaction();
    assertThat(now).isEqualTo(decision.transaction());
    return decision.error();
  }

  private ErrorCode begin(Identity producer) {
    return apply(rules -> rules.add(producer, Set.of(new TopicPartition("orders", 0))));
  }

  @Test
  void aCommitInTheLastEpochFencesItAndGoesOnUnderANewId() {
    begin(LAST);

    assertThat(apply(rules -> rules.endAndRaiseEpoch(LAST, true))).isEqualTo(NONE);
    assertThat(now.marker(3)).isEqualTo(new Marker(7, Short.MAX_VALUE, true, 3, true));
    assertThat(now.successor()).isEqualTo(NEXT);
    assertThat(begin(NEXT)).isEqualTo(CONCURRENT_TRANSACTIONS);
    apply(Rules::complete);

    assertThat(apply(rules -> rules.endAndRaiseEpoch(LAST, true))).as("a retry").isEqualTo(NONE);
    assertThat(List.of(begin(LAST), begin(NEXT))).containsExactly(PRODUCER_FENCED, NONE);
  }

  @Test
  void aTimeoutInTheLastEpochLetsTheProducerAbortAndGoOnUnderANewId() {
    begin(LAST);
    apply(Rules::timeOut);
    apply(Rules::complete);

    assertThat(apply(rules -> rules.endAndRaiseEpoch(LAST, true))).isEqualTo(INVALID_TXN_STATE);
    assertThat(apply(rules -> rules.endAndRaiseEpoch(LAST, false))).isEqualTo(NONE);
    assertThat(now.successor()).isEqualTo(NEXT);
  }

  @Test
  void aStartInTheLastEpochGetsANewIdAndSoDoesItsRetry() {
    assertThat(apply(rules -> rules.start(LAST, 1000))).isEqualTo(NONE);
    freshId++;

    assertThat(apply(rules -> rules.start(LAST, 1000))).isEqualTo(NONE);
    assertThat(now.producer()).isEqualTo(NEXT);
  }

  @Test
  void aNewcomerAbortsATransactionInTheLastEpochAndItsOwnerCannotComeBack() {
    begin(LAST);

    assertThat(apply(rules -> rules.start(Identity.NOBODY, 1000)))
        .isEqualTo(CONCURRENT_TRANSACTIONS);
    apply(Rules::complete);
    assertThat(apply(rules -> rules.start(LAST, 1000))).isEqualTo(PRODUCER_FENCED);
    assertThat(apply(rules -> rules.start(Identity.NOBODY, 1000))).isEqualTo(NONE);
    assertThat(now.producer().id()).isEqualTo(NEXT.id());
  }

  @Test
  void withNoProducerIdToBeHadNothingChangesAndTheClientIsToldToRetry() {
    freshId = -1;
    assertThat(apply(rules -> rules.start(Identity.NOBODY, 1000)))
        .isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
    begin(LAST);

    assertThat(apply(rules -> rules.endAndRaiseEpoch(LAST, true)))
        .isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
    assertThat(now.status()).isEqualTo(Status.ONGOING);
  }
}
