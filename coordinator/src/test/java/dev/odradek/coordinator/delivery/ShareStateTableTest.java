package dev.odradek.coordinator.delivery;

import static dev.odradek.protocol.ErrorCode.FENCED_STATE_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShareStateTableTest {
  private static final SharePartitionKey KEY = new SharePartitionKey("workers", Uuid.random(), 0);

  private final ShareStateTable table = new ShareStateTable();
  private final List<ShareStateRecord> log = new ArrayList<>();

  private ErrorCode run(ShareStateTable.Outcome outcome) {
    outcome.records().forEach(table::apply);
    log.addAll(outcome.records());
    return outcome.error();
  }

  private static ShareStateResult replay(List<ShareStateRecord> records) {
    var loaded = new ShareStateTable();
    records.forEach(record -> loaded.apply(ShareStateRecord.decode(record.key(), record.value())));
    return loaded.describe(KEY);
  }

  @ParameterizedTest
  @CsvSource(
      useHeadersInDisplayName = true,
      textBlock =
"""
state epoch, leader epoch, error
1, 5, NONE
1, 6, NONE
1, 4, FENCED_LEADER_EPOCH
0, 5, FENCED_STATE_EPOCH
2, 5, FENCED_STATE_EPOCH
""")
  void aLeadersReadFencesTheWritesOfEarlierOnes(int stateEpoch, int leaderEpoch, ErrorCode error) {
    run(table.readAsLeader(KEY, 4, 0));
    run(table.readAsLeader(KEY, 5, 0));

    assertThat(run(table.write(KEY, stateEpoch, leaderEpoch, 7, List.of()))).isEqualTo(error);
    assertThat(table.describe(KEY).startOffset()).isEqualTo(error == NONE ? 7 : -1);
  }

  @ParameterizedTest
  @CsvSource(
      useHeadersInDisplayName = true,
      textBlock =
"""
one, its count, other, its count, kept, its count
AVAILABLE, 1, AVAILABLE, 2, AVAILABLE, 2
AVAILABLE, 3, ARCHIVING, 2, ARCHIVING, 2
ARCHIVING, 2, ARCHIVED, 2, ARCHIVED, 2
AVAILABLE, 3, ACKNOWLEDGED, 1, ACKNOWLEDGED, 1
""")
  void writesGiveTheSameStateInEitherOrder(
      DeliveryState one,
      int oneCount,
      DeliveryState other,
      int otherCount,
      DeliveryState kept,
      int keptCount) {
    run(table.initialize(KEY, 0, true, 0));
    run(table.write(KEY, 1, 0, 2, List.of(new StateBatch(5, 5, one, oneCount))));
    run(table.write(KEY, 1, 0, 1, List.of(new StateBatch(5, 5, other, otherCount))));

    assertThat(replay(List.of(log.get(0), log.get(2), log.get(1))))
        .isEqualTo(table.describe(KEY))
        .isEqualTo(
            new ShareStateResult(NONE, 1, 2, List.of(new StateBatch(5, 5, kept, keptCount))));
  }

  @Test
  void aResetOrADeletionFencesTheLeaderThatHasTheOldState() {
    run(table.initialize(KEY, 9, true, 0));
    run(table.initialize(KEY, 0, false, 0));
    assertThat(table.describe(KEY).startOffset()).isEqualTo(9);

    run(table.initialize(KEY, 3, true, 0));
    assertThat(run(table.write(KEY, 1, 0, 20, List.of()))).isEqualTo(FENCED_STATE_EPOCH);
    run(table.deleteTopics(KEY.topicId()::equals));
    assertThat(table.sizeBytes()).isZero();
    run(table.readAsLeader(KEY, 0, 0));

    assertThat(run(table.write(KEY, 2, 0, 20, List.of()))).isEqualTo(FENCED_STATE_EPOCH);
    assertThat(replay(log).startOffset()).isEqualTo(-1);
  }

  @Test
  void theLogMayBeCutAnywhereBeforeACheckpoint() {
    run(table.initialize(KEY, 0, true, 0));
    for (long offset = 0; !table.needsCheckpoint(); offset++) {
      run(
          table.write(
              KEY,
              1,
              0,
              offset,
              List.of(new StateBatch(offset + 2, offset + 2, DeliveryState.AVAILABLE, 1))));
    }
    int before = log.size();
    run(new ShareStateTable.Outcome(NONE, table.beginCheckpoint(0)));

    assertThat(table.needsCheckpoint()).isFalse();
    assertThat(List.of(0, before / 2, before))
        .map(cut -> replay(log.subList(cut, log.size())))
        .containsOnly(table.describe(KEY));
  }

  @ParameterizedTest
  @CsvSource(
      useHeadersInDisplayName = true,
      textBlock =
"""
start, log start, log end, lag
-1, 0, 20, -1
2, 0, 20, 15
2, 6, 20, 12
2, 0, 6, 3
30, 0, 20, 0
""")
  void lagLeavesOutWhatIsFinishedOrDeleted(long start, long logStart, long logEnd, long lag) {
    var batches =
        List.of(
            new StateBatch(3, 3, DeliveryState.AVAILABLE, 1),
            new StateBatch(5, 7, DeliveryState.ACKNOWLEDGED, 1));

    assertThat(new ShareStateResult(NONE, 1, start, batches).lag(logStart, logEnd)).isEqualTo(lag);
  }
}
