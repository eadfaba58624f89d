package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SuccessionTest {
  private static final int MIN_ISR = 2;

  private static Leadership among(Leadership now, Integer... live) {
    return Succession.among(Set.of(live), new Placement(0, List.of(1, 2, 3), now, 0), MIN_ISR);
  }

  private final Leadership healthy = among(Leadership.UNSTARTED, 1, 2, 3);

  @Test
  void aNewPartitionIsLedByItsFirstLiveReplica() {
    assertThat(among(Leadership.UNSTARTED, 2, 3))
        .isEqualTo(new Leadership(2, 0, List.of(2, 3), List.of(), Map.of()));
  }

  @Test
  void aLostLeaderIsReplacedFromTheIsrInANewEpoch() {
    assertThat(among(healthy, 2, 3))
        .isEqualTo(new Leadership(2, 1, List.of(2, 3), List.of(), Map.of()));
  }

  @Test
  void aReplicaThatMayHaveMissedRecordsIsNeverElected() {
    assertThat(among(among(healthy, 1, 2), 3).hasLeader()).isFalse();
  }

  @Test
  void aReplicaThatLeftWhenNothingCouldBeCommittedBeatsALeaderThatCrashed() {
    Leadership alone = among(among(healthy, 1, 2), 1);

    Leadership crashed = Succession.afterRestart(1, alone, false, new LogEnd(0, 99));

    assertThat(among(crashed, 1).hasLeader()).isFalse();
    assertThat(among(crashed, 1, 2).leader()).isEqualTo(2);
  }

  @Test
  void underAMinimumOfOneTheLastToLeaveStayEligibleUntilTheLeaderHasSynced() {
    Leadership alone =
        Succession.among(Set.of(1), new Placement(0, List.of(1, 2, 3), healthy, 0), 1);
    Leadership crashed = Succession.afterRestart(1, alone, false, new LogEnd(0, 3));

    assertThat(among(crashed, 1).hasLeader()).isFalse();
    assertThat(among(crashed, 1, 3).leader()).isEqualTo(3);
  }

  @Test
  void aMoveDoesNotEndByLeavingAReplicatedPartitionWithOneReplicaInSync() {
    var lagging = new Leadership(1, 0, List.of(1, 3), List.of(), Map.of());
    var before = new Placement(0, List.of(1, 2, 3), lagging, 0);

    assertThat(Succession.afterMove(Set.of(1, 3), before.movingTo(List.of(1, 2)), 1)).isNull();
    assertThat(Succession.afterMove(Set.of(1, 3), before.movingTo(List.of(1)), 1)).isNotNull();
  }

  @Test
  void whenAllHaveCrashedTheLatestEpochAndThenTheLongestLogWins() {
    Leadership now = Succession.afterRestart(1, healthy, false, new LogEnd(0, 99));
    now = Succession.afterRestart(2, now, false, new LogEnd(1, 5));
    now = Succession.afterRestart(3, now, false, new LogEnd(1, 6));

    assertThat(among(now, 1, 2, 3).leader()).isEqualTo(3);
  }

  @Test
  void aReplicaWithNoFolderLeadsOnlyIfNoOtherHasOne() {
    Leadership now = new Leadership(1, 0, List.of(1), List.of(), Map.of());
    now = Succession.afterRestart(1, now, false, LogEnd.MISSING);
    now = Succession.afterRestart(1, now, false, LogEnd.EMPTY);
    assertThat(among(now, 1, 2, 3).hasLeader()).isFalse();
    assertThat(now.whyLeaderless()).contains("lost their files");
    assertThat(
            Succession.unclean(Set.of(1, 2, 3), new Placement(0, List.of(1, 2, 3), now, 0), now)
                .leader())
        .isEqualTo(2);

    now = Succession.afterRestart(2, now, false, LogEnd.MISSING);
    now = Succession.afterRestart(3, now, false, LogEnd.MISSING);
    assertThat(among(now, 1, 2, 3).leader()).isEqualTo(1);
  }

  @Test
  void brokersThatAllStartOnNewFoldersLeadNothingAndTheRealOnesStillCount() {
    Leadership now = healthy;
    for (int id = 1; id <= 3; id++) {
      now = Succession.afterRestart(id, now, false, LogEnd.WIPED);
      now = Succession.afterRestart(id, now, false, LogEnd.EMPTY);
    }
    assertThat(among(now, 1, 2, 3).hasLeader()).isFalse();

    assertThat(among(Succession.afterRestart(2, now, false, new LogEnd(0, 9)), 1, 2, 3).leader())
        .isEqualTo(2);
  }

  @Test
  void anUncleanElectionTakesTheReplicaThatIsKnownToReachFurthest() {
    Leadership now =
        among(Succession.afterRestart(2, among(healthy, 2, 3), false, new LogEnd(1, 6)), 1, 2);

    assertThat(now.hasLeader()).isFalse();
    assertThat(
            Succession.unclean(Set.of(1, 2), new Placement(0, List.of(1, 2, 3), now, 0), now)
                .leader())
        .isEqualTo(2);
  }

  @Test
  void aLogThatIsAheadOfARestoredStoreRaisesItsEpoch() {
    assertThat(Succession.afterRestart(2, healthy, false, new LogEnd(7, 9)).epoch()).isEqualTo(8);
  }

  @Test
  void aLogThatIsAheadOfARestoredStoreLeadsThoughTheCopyHasItOutOfSync() {
    var copy = new Leadership(1, 0, List.of(1), List.of(), Map.of());
    var ends = Map.of(1, new LogEnd(0, 2), 2, new LogEnd(1, 4));
    for (List<Integer> order : List.of(List.of(1, 2), List.of(2, 1))) {
      Leadership now = copy;
      for (int broker : order) {
        now = Succession.afterRestart(broker, now, false, ends.get(broker));
      }

      assertThat(among(now, 1, 2).leader()).as("started as %s", order).isEqualTo(2);
    }
  }

  @Test
  void aMoveEndsOnlyWhenTheNewReplicasAreInSync() {
    Placement moving = new Placement(0, List.of(1, 2, 3), healthy, 0).movingTo(List.of(4, 2, 3));
    assertThat(Succession.afterMove(Set.of(1, 2, 3, 4), moving, MIN_ISR)).isNull();

    Leadership joined = Succession.withIsr(healthy, List.of(1, 2, 3, 4), MIN_ISR);
    var arrived =
        new Placement(0, moving.replicas(), moving.adding(), moving.removing(), joined, 1);
    assertThat(Succession.afterMove(Set.of(1, 2, 3, 4), arrived, MIN_ISR))
        .isEqualTo(new Leadership(4, 1, List.of(4, 2, 3), List.of(), Map.of()));
  }

  @Test
  void aLeaderThatStoppedCleanlyReturnsInALaterEpoch() {
    Leadership returned = among(Succession.afterRestart(1, healthy, true, LogEnd.EMPTY), 1, 2, 3);

    assertThat(returned.leader()).isEqualTo(1);
    assertThat(returned.epoch()).isGreaterThan(healthy.epoch());
  }
}
