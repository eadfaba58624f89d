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

    Leadership crashed = Succession.afterCrash(1, alone, new LogEnd(0, 99));

    assertThat(among(crashed, 1).hasLeader()).isFalse();
    assertThat(among(crashed, 1, 2).leader()).isEqualTo(2);
  }

  @Test
  void whenAllHaveCrashedTheLatestEpochAndThenTheLongestLogWins() {
    Leadership now = Succession.afterCrash(1, healthy, new LogEnd(0, 99));
    now = Succession.afterCrash(2, now, new LogEnd(1, 5));
    now = Succession.afterCrash(3, now, new LogEnd(1, 6));

    assertThat(among(now, 1, 2, 3).leader()).isEqualTo(3);
  }

  @Test
  void aLeaderThatStoppedCleanlyReturnsInALaterEpoch() {
    Leadership returned = among(Succession.afterCleanStop(1, healthy), 1, 2, 3);

    assertThat(returned.leader()).isEqualTo(1);
    assertThat(returned.epoch()).isGreaterThan(healthy.epoch());
  }
}
