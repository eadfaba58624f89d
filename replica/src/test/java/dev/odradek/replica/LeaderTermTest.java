package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.BROKER_ID_NOT_REGISTERED;
import static dev.odradek.protocol.ErrorCode.STALE_BROKER_EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Broker 1 leads from offset 100, and needs two in sync. Every broker is in its epoch 7. */
class LeaderTermTest {
  private static final long LAG_MS = 1000;

  private final Map<Integer, Registration> brokers = new HashMap<>();
  private LeaderTerm term;
  private Placement placement;
  private int minIsr = 2;
  private long nowMs;

  private void lead(List<Integer> elr, Integer... isr) {
    IntStream.rangeClosed(1, 3)
        .forEach(
            id ->
                brokers.put(
                    id, new Registration(id, List.of(), Map.of(), null, Uuid.ZERO, 7, false)));
    placement =
        new Placement(0, List.of(1, 2, 3), new Leadership(1, 5, List.of(isr), elr, Map.of()), 0);
    term = new LeaderTerm(new ReplicaSettings(1, LAG_MS, null, null), placement, 100, nowMs);
    term.update(placement, 2);
  }

  private ErrorCode fetch(int broker, long brokerEpoch, long offset, long ownEnd) {
    return term.recordFetch(new FollowerPosition(broker, brokerEpoch, 0, offset), 7, ownEnd, nowMs);
  }

  private IsrChange propose(long highWatermark, long ownEnd) {
    return term.propose(brokers, new LogView(0, highWatermark, ownEnd, List.of()), nowMs);
  }

  private void confirm(IsrChange change) {
    term.update(
        new Placement(0, change.from().replicas(), change.to(), change.from().version() + 1),
        minIsr);
  }

  @Test
  void aFollowerJoinsOnlyWithBothTheHighWatermarkAndTheEpochsStart() {
    lead(List.of(), 1, 2);
    fetch(3, 7, 100, 100);
    assertThat(propose(110, 120)).isNull();
    fetch(3, 7, 90, 100);
    assertThat(propose(80, 100)).isNull();

    fetch(3, 7, 110, 120);

    assertThat(propose(110, 120).to().isr()).containsExactly(1, 2, 3);
  }

  @Test
  void aProposedFollowerCountsUntilTheVersionMovesEvenIfItHasBeenFenced() {
    lead(List.of(), 1, 2);
    fetch(3, 7, 100, 100);
    assertThat(propose(100, 100).joiners()).extracting(Registration::epoch).containsExactly(7);
    fetch(2, 7, 120, 120);
    brokers.remove(3);
    assertThat(term.committableOffset(120)).isEqualTo(100);

    IsrChange withdrawal = propose(100, 120);
    confirm(withdrawal);

    assertThat(withdrawal.to().isr()).containsExactly(1, 2);
    assertThat(term.committableOffset(120)).isEqualTo(120);
  }

  @Test
  void aRollCallWaitsForAProposedFollowerAndForAnHeirOutOfSync() {
    lead(List.of(2), 1);
    assertThat(term.haveAllAnswered(1)).isFalse();
    term.noteAnswer(2, 1);
    assertThat(term.haveAllAnswered(1)).isTrue();

    fetch(3, 7, 100, 100);
    assertThat(propose(100, 100).joiners()).hasSize(1);

    assertThat(term.haveAllAnswered(1)).isFalse();
    term.noteAnswer(3, 1);
    assertThat(term.haveAllAnswered(1)).isTrue();
  }

  @Test
  void whatAnEarlierLifeOfABrokerFetchedGetsNoneIntoTheIsr() {
    lead(List.of(), 1, 2);
    fetch(3, 6, 100, 100);
    assertThat(propose(100, 100)).isNull();
    fetch(3, 7, 0, 100);
    assertThat(fetch(3, 6, 100, 100)).isEqualTo(STALE_BROKER_EPOCH);
    assertThat(propose(100, 100)).isNull();

    fetch(3, 7, 100, 100);
    brokers.put(3, brokers.get(3).stopping());
    assertThat(propose(100, 100)).isNull();
  }

  @Test
  void aLifeThatTheLeaderHasNotHeardOfCommitsNothing() {
    lead(List.of(), 1, 2);

    assertThat(fetch(2, 8, 120, 120)).isEqualTo(BROKER_ID_NOT_REGISTERED);

    assertThat(term.committableOffset(120)).isNegative();
  }

  @Test
  void aFollowerThatKeepsPaceStaysAndOneThatStallsCountsUntilItsRemovalIsConfirmed() {
    lead(List.of(), 1, 2, 3);
    long end = 100;
    for (; nowMs <= 2 * LAG_MS; nowMs += 100, end += 10) {
      fetch(2, 7, end, end + 10);
      fetch(3, 7, 100, end + 10);
    }

    IsrChange shrink = propose(100, end);
    assertThat(shrink.to().isr()).containsExactly(1, 2);
    assertThat(term.committableOffset(end)).isEqualTo(100);
    confirm(shrink);
    assertThat(term.committableOffset(end)).isEqualTo(end - 10);
  }

  @Test
  void nothingIsCommittedWhileAReplicaOutsideTheIsrCouldBeElected() {
    lead(List.of(3), 1, 2);
    fetch(2, 7, 120, 120);
    assertThat(term.committableOffset(120)).isZero();

    confirm(propose(0, 120));
    assertThat(term.committableOffset(120)).isEqualTo(120);

    nowMs += 2 * LAG_MS;
    IsrChange shrink = propose(120, 130);
    confirm(shrink);
    assertThat(shrink.to().elr()).containsExactly(2);
    assertThat(term.committableOffset(130)).isZero();
  }

  @Test
  void aFollowerThatIsAlwaysSeveralFetchesBehindButNeverForLongStays() {
    lead(List.of(), 1, 2, 3);
    for (long end = 150; nowMs <= 5 * LAG_MS; nowMs += 100, end += 10) {
      fetch(2, 7, end, end);
      fetch(3, 7, end - 50, end);

      assertThat(propose(end - 50, end)).isNull();
    }
  }

  @Test
  void aFollowerThatKeepsFetchingButFallsEverFurtherBehindLeaves() {
    lead(List.of(), 1, 2, 3);
    for (; nowMs <= 3 * LAG_MS; nowMs++) {
      fetch(2, 7, 100 + 2 * nowMs, 100 + 2 * nowMs);
      fetch(3, 7, 100 + nowMs, 100 + 2 * nowMs);
    }

    assertThat(propose(100, 100 + 2 * nowMs).to().isr()).containsExactly(1, 2);
  }

  @Test
  void underAMinimumOfOneTheLastFollowerStaysEligibleUntilTheLeaderHasSynced() {
    lead(List.of(), 1, 2);
    minIsr = 1;
    confirm(new IsrChange(placement, placement.leadership(), List.of()));
    fetch(2, 7, 120, 120);
    term.recordFlush(120);
    nowMs += 2 * LAG_MS;

    IsrChange shrink = propose(120, 130);
    assertThat(shrink.to().elr()).as("as more may be committed until it lands").containsExactly(2);
    confirm(shrink);
    assertThat(propose(125, 130)).isNull();
    assertThat(term.committableOffset(130)).isZero();

    term.recordFlush(127);
    confirm(propose(125, 130));
    assertThat(term.committableOffset(130)).isEqualTo(127);
  }
}
