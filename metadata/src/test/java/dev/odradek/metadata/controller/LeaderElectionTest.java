package dev.odradek.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.PartitionRegistration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LeaderElectionTest {
  private static final int MIN_ISR = 2;

  private static LeaderAndIsr elect(LeaderAndIsr current, Integer... live) {
    return LeaderElection.elect(
        Set.of(live), new PartitionRegistration(0, List.of(1, 2, 3), current, 0), MIN_ISR);
  }

  private final LeaderAndIsr healthy = elect(LeaderAndIsr.UNINITIALIZED, 1, 2, 3);

  @Test
  void aNewPartitionIsLedByItsFirstLiveReplica() {
    assertThat(elect(LeaderAndIsr.UNINITIALIZED, 2, 3))
        .isEqualTo(new LeaderAndIsr(2, 0, List.of(2, 3), List.of(), Map.of()));
  }

  @Test
  void aLostLeaderIsReplacedFromTheIsrInANewEpoch() {
    assertThat(elect(healthy, 2, 3))
        .isEqualTo(new LeaderAndIsr(2, 1, List.of(2, 3), List.of(), Map.of()));
  }

  @Test
  void aReplicaThatMayHaveMissedRecordsIsNeverElected() {
    assertThat(elect(elect(healthy, 1, 2), 3).hasLeader()).isFalse();
  }

  @Test
  void aReplicaThatLeftWhenNothingCouldBeCommittedBeatsALeaderThatCrashed() {
    LeaderAndIsr alone = elect(elect(healthy, 1, 2), 1);

    LeaderAndIsr crashed = LeaderElection.afterRestart(1, alone, false, new LogEnd(0, 99));

    assertThat(elect(crashed, 1).hasLeader()).isFalse();
    assertThat(elect(crashed, 1, 2).leader()).isEqualTo(2);
  }

  @Test
  void withMinIsrOneTheLastToLeaveStayInTheElrUntilTheLeaderHasFlushed() {
    LeaderAndIsr alone =
        LeaderElection.elect(
            Set.of(1), new PartitionRegistration(0, List.of(1, 2, 3), healthy, 0), 1);
    LeaderAndIsr crashed = LeaderElection.afterRestart(1, alone, false, new LogEnd(0, 3));

    assertThat(elect(crashed, 1).hasLeader()).isFalse();
    assertThat(elect(crashed, 1, 3).leader()).isEqualTo(3);
  }

  @Test
  void aReassignmentDoesNotCompleteByLeavingAReplicatedPartitionWithOneReplicaInSync() {
    var lagging = new LeaderAndIsr(1, 0, List.of(1, 3), List.of(), Map.of());
    var before = new PartitionRegistration(0, List.of(1, 2, 3), lagging, 0);

    assertThat(
            LeaderElection.afterReassignment(Set.of(1, 3), before.reassignedTo(List.of(1, 2)), 1))
        .isNull();
    assertThat(LeaderElection.afterReassignment(Set.of(1, 3), before.reassignedTo(List.of(1)), 1))
        .isNotNull();
  }

  @Test
  void whenAllHaveCrashedTheLatestEpochAndThenTheLongestLogWins() {
    LeaderAndIsr current = LeaderElection.afterRestart(1, healthy, false, new LogEnd(0, 99));
    current = LeaderElection.afterRestart(2, current, false, new LogEnd(1, 5));
    current = LeaderElection.afterRestart(3, current, false, new LogEnd(1, 6));

    assertThat(elect(current, 1, 2, 3).leader()).isEqualTo(3);
  }

  @Test
  void aReplicaWithNoDirectoryLeadsOnlyIfNoOtherHasOne() {
    LeaderAndIsr current = new LeaderAndIsr(1, 0, List.of(1), List.of(), Map.of());
    current = LeaderElection.afterRestart(1, current, false, LogEnd.MISSING);
    current = LeaderElection.afterRestart(1, current, false, LogEnd.EMPTY);
    assertThat(elect(current, 1, 2, 3).hasLeader()).isFalse();
    assertThat(current.offlineReason()).contains("lost their files");
    assertThat(
            LeaderElection.electUnclean(
                    Set.of(1, 2, 3),
                    new PartitionRegistration(0, List.of(1, 2, 3), current, 0),
                    current)
                .leader())
        .isEqualTo(2);

    current = LeaderElection.afterRestart(2, current, false, LogEnd.MISSING);
    current = LeaderElection.afterRestart(3, current, false, LogEnd.MISSING);
    assertThat(elect(current, 1, 2, 3).leader()).isEqualTo(1);
  }

  @Test
  void brokersThatAllStartOnNewLogDirsLeadNothingUntilAnOldOneReturns() {
    LeaderAndIsr current = healthy;
    for (int id = 1; id <= 3; id++) {
      current = LeaderElection.afterRestart(id, current, false, LogEnd.WIPED);
      current = LeaderElection.afterRestart(id, current, false, LogEnd.EMPTY);
    }
    assertThat(elect(current, 1, 2, 3).hasLeader()).isFalse();

    assertThat(
            elect(LeaderElection.afterRestart(2, current, false, new LogEnd(0, 9)), 1, 2, 3)
                .leader())
        .isEqualTo(2);
  }

  @Test
  void anUncleanElectionTakesTheReplicaThatIsKnownToReachFurthest() {
    LeaderAndIsr current =
        elect(LeaderElection.afterRestart(2, elect(healthy, 2, 3), false, new LogEnd(1, 6)), 1, 2);

    assertThat(current.hasLeader()).isFalse();
    assertThat(
            LeaderElection.electUnclean(
                    Set.of(1, 2),
                    new PartitionRegistration(0, List.of(1, 2, 3), current, 0),
                    current)
                .leader())
        .isEqualTo(2);
  }

  @Test
  void aLogThatIsAheadOfARestoredStoreRaisesItsEpoch() {
    assertThat(LeaderElection.afterRestart(2, healthy, false, new LogEnd(7, 9)).leaderEpoch())
        .isEqualTo(8);
  }

  @Test
  void aLogThatIsAheadOfARestoredStoreLeadsThoughTheCopyHasItOutOfSync() {
    var copy = new LeaderAndIsr(1, 0, List.of(1), List.of(), Map.of());
    var ends = Map.of(1, new LogEnd(0, 2), 2, new LogEnd(1, 4));
    for (List<Integer> order : List.of(List.of(1, 2), List.of(2, 1))) {
      LeaderAndIsr current = copy;
      for (int broker : order) {
        current = LeaderElection.afterRestart(broker, current, false, ends.get(broker));
      }

      assertThat(elect(current, 1, 2).leader()).as("started as %s", order).isEqualTo(2);
    }
  }

  @Test
  void aReassignmentCompletesOnlyWhenTheNewReplicasAreInSync() {
    PartitionRegistration reassigning =
        new PartitionRegistration(0, List.of(1, 2, 3), healthy, 0).reassignedTo(List.of(4, 2, 3));
    assertThat(LeaderElection.afterReassignment(Set.of(1, 2, 3, 4), reassigning, MIN_ISR)).isNull();

    LeaderAndIsr joined = LeaderElection.withIsr(healthy, List.of(1, 2, 3, 4), MIN_ISR);
    var arrived =
        new PartitionRegistration(
            0,
            reassigning.replicas(),
            reassigning.addingReplicas(),
            reassigning.removingReplicas(),
            joined,
            1);
    assertThat(LeaderElection.afterReassignment(Set.of(1, 2, 3, 4), arrived, MIN_ISR))
        .isEqualTo(new LeaderAndIsr(4, 1, List.of(4, 2, 3), List.of(), Map.of()));
  }

  @Test
  void aLeaderThatStoppedCleanlyReturnsInALaterEpoch() {
    LeaderAndIsr returned =
        elect(LeaderElection.afterRestart(1, healthy, true, LogEnd.EMPTY), 1, 2, 3);

    assertThat(returned.leader()).isEqualTo(1);
    assertThat(returned.leaderEpoch()).isGreaterThan(healthy.leaderEpoch());
  }
}
