package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.sentBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlushTest extends LogTestBase {
  private void flushEvery(long records, long intervalMs) {
    it.settings = new LogSettings(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 100, records, intervalMs);
  }

  private long endAfterAPowerCut() throws IOException {
    it.kill();
    it.disk.cutPower();
    it.open();
    return it.log.view().endOffset();
  }

  @Test
  void theRecordThatFillsTheCountWaitsForTheSync() throws IOException {
    flushEvery(3, Long.MAX_VALUE);

    it.appendNumbered(2);
    assertThat(it.log.whenFlushed()).isCompleted();
    it.appendNumbered(1);
    assertThat(it.log.whenFlushed()).isNotDone();
    it.runBackground();
    assertThat(it.log.whenFlushed()).isCompleted();

    it.appendNumbered(1);
    assertThat(endAfterAPowerCut()).isEqualTo(3);
  }

  @Test
  void aWriteIsSyncedWithinTheIntervalAndNothingWaitsForThat() throws IOException {
    flushEvery(Long.MAX_VALUE, 1000);
    it.appendNumbered(1);
    it.clock.advance(Duration.ofSeconds(1));
    assertThat(it.log.whenFlushed()).isCompleted();
    it.runBackground();

    it.appendNumbered(1);
    it.clock.advance(Duration.ofMillis(999));
    it.runBackground();

    assertThat(endAfterAPowerCut()).isEqualTo(1);
    assertThat(it.clock.pendingTimers()).isZero();
  }

  @Test
  void aShorterIntervalHoldsFromTheNextWrite() throws IOException {
    flushEvery(Long.MAX_VALUE, 3_600_000);
    it.appendNumbered(1);
    flushEvery(Long.MAX_VALUE, 100);
    it.appendNumbered(1);

    it.clock.advance(Duration.ofMillis(100));
    it.runBackground();

    assertThat(endAfterAPowerCut()).isEqualTo(2);
  }

  @Test
  void aSyncThatCouldNotEvenStartIsTriedAgainForTheNextWhoAsks() throws IOException {
    flushEvery(Long.MAX_VALUE, 0);
    it.appendNumbered(1);
    var first = it.log.whenFlushed();
    it.disk.dieAfter(0);
    it.runBackground();
    it.disk.dieAfter(Long.MAX_VALUE);

    var second = it.log.whenFlushed();
    it.runBackground();

    assertThat(first).isCompletedExceptionally();
    assertThat(second).isCompleted();
    assertThat(endAfterAPowerCut()).isEqualTo(1);
  }

  private void failASync() {
    it.disk.failNextSyncOf(".log");
    it.runBackground();
  }

  @Test
  void afterASyncHasFailedNoLaterOneIsBelievedAndNoRetryIsTakenForADuplicate() throws IOException {
    flushEvery(1, Long.MAX_VALUE);
    it.append(sentBy(7, 0, 0, batch(1, "once")));
    failASync();

    var again = it.log.whenFlushed();
    it.runBackground();

    assertThat(again).isCompletedExceptionally();
    assertThatIOException().isThrownBy(() -> it.append(sentBy(7, 0, 0, batch(1, "once"))));
  }

  @Test
  void noSummaryVouchesForBytesWhoseSyncFailed() throws IOException {
    it.appendNumbered(2);
    it.roll();
    it.runBackground();
    it.appendNumbered(2);
    it.roll();
    failASync();

    assertThatIOException().isThrownBy(it.log::close);
    it.disk.evictDroppedBytes();
    it.open();

    assertThat(it.valuesFrom(0)).isEqualTo(numbers(0, 2));
    assertThat(it.log.view().endOffset()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {".log", ".index", ".timeindex", "partition.metadata"})
  void whatAFailedSyncLeftInMemoryIsWrittenAgainBeforeTheNextStartReliesOnIt(String file)
      throws IOException {
    it.appendNumbered(20);
    it.roll();
    it.disk.failNextSyncOf(file);
    it.runBackground();
    it.kill();

    it.open();
    it.log.close();
    it.disk.evictDroppedBytes();
    it.open();

    assertThat(it.valuesFrom(0)).isEqualTo(numbers(0, 20));
    assertThat(it.log.folder().topicId()).isEqualTo(LogFixture.TOPIC_ID);
  }
}
