package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.sentBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogFlusherTest extends LogTestBase {
  private void flushEvery(long records, long intervalMs) {
    fixture.config = new LogConfig(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 100, records, intervalMs);
  }

  private long logEndOffsetAfterPowerLoss() throws IOException {
    fixture.crash();
    fixture.disk.losePower();
    fixture.open();
    return fixture.log.view().logEndOffset();
  }

  @Test
  void theRecordThatReachesFlushMessagesWaitsForTheFlush() throws IOException {
    flushEvery(3, Long.MAX_VALUE);

    fixture.appendNumbered(2);
    assertThat(fixture.log.whenFlushed()).isCompleted();
    fixture.appendNumbered(1);
    assertThat(fixture.log.whenFlushed()).isNotDone();
    fixture.runBackground();
    assertThat(fixture.log.whenFlushed()).isCompleted();

    fixture.appendNumbered(1);
    assertThat(logEndOffsetAfterPowerLoss()).isEqualTo(3);
  }

  @Test
  void aWriteIsFlushedWithinFlushMsAndNothingWaitsForThat() throws IOException {
    flushEvery(Long.MAX_VALUE, 1000);
    fixture.appendNumbered(1);
    fixture.clock.advance(Duration.ofSeconds(1));
    assertThat(fixture.log.whenFlushed()).isCompleted();
    fixture.runBackground();

    fixture.appendNumbered(1);
    fixture.clock.advance(Duration.ofMillis(999));
    fixture.runBackground();

    assertThat(logEndOffsetAfterPowerLoss()).isEqualTo(1);
    assertThat(fixture.clock.pendingTimers()).isZero();
  }

  @Test
  void aShorterIntervalHoldsFromTheNextWrite() throws IOException {
    flushEvery(Long.MAX_VALUE, 3_600_000);
    fixture.appendNumbered(1);
    flushEvery(Long.MAX_VALUE, 100);
    fixture.appendNumbered(1);

    fixture.clock.advance(Duration.ofMillis(100));
    fixture.runBackground();

    assertThat(logEndOffsetAfterPowerLoss()).isEqualTo(2);
  }

  @Test
  void aFlushThatFailedBeforeItsFsyncIsRetriedForTheNextCaller() throws IOException {
    flushEvery(Long.MAX_VALUE, 0);
    fixture.appendNumbered(1);
    var first = fixture.log.whenFlushed();
    fixture.disk.crashAfter(0);
    fixture.runBackground();
    fixture.disk.crashAfter(Long.MAX_VALUE);

    var second = fixture.log.whenFlushed();
    fixture.runBackground();

    assertThat(first).isCompletedExceptionally();
    assertThat(second).isCompleted();
    assertThat(logEndOffsetAfterPowerLoss()).isEqualTo(1);
  }

  @Test
  void aFlushThatThrowsAnUncheckedExceptionStillEndsTheWaitForIt() throws IOException {
    flushEvery(1, Long.MAX_VALUE);
    fixture.append(batch(1, "once"));
    var flush = fixture.log.whenFlushed();
    fixture.disk.onFsync(() -> Integer.parseInt("a bug"));

    assertThatThrownBy(fixture::runBackground).isInstanceOf(NumberFormatException.class);

    fixture.disk.onFsync(() -> {});
    assertThat(flush).isCompletedExceptionally();
  }

  private void failAnFsync() {
    fixture.disk.failNextFsyncOf(".log");
    fixture.runBackground();
  }

  @Test
  void afterAFailedFsyncLaterFlushesFailAndNoRetryIsAcknowledgedAsADuplicate() throws IOException {
    flushEvery(1, Long.MAX_VALUE);
    fixture.append(sentBy(7, 0, 0, batch(1, "once")));
    failAnFsync();

    var again = fixture.log.whenFlushed();
    fixture.runBackground();

    assertThat(again).isCompletedExceptionally();
    assertThatIOException().isThrownBy(() -> fixture.append(sentBy(7, 0, 0, batch(1, "once"))));
  }

  @Test
  void noSummaryCoversBytesWhoseFsyncFailed() throws IOException {
    fixture.appendNumbered(2);
    fixture.roll();
    fixture.runBackground();
    fixture.appendNumbered(2);
    fixture.roll();
    failAnFsync();

    assertThatIOException().isThrownBy(fixture.log::close);
    fixture.disk.evictDroppedBytes();
    fixture.open();

    assertThat(fixture.valuesFrom(0)).isEqualTo(numbers(0, 2));
    assertThat(fixture.log.view().logEndOffset()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {".log", ".index", ".timeindex", "partition.metadata"})
  void recoveryRewritesWhatAFailedFsyncLeftInThePageCache(String file) throws IOException {
    fixture.appendNumbered(20);
    fixture.roll();
    fixture.disk.failNextFsyncOf(file);
    fixture.runBackground();
    fixture.crash();

    fixture.open();
    fixture.log.close();
    fixture.disk.evictDroppedBytes();
    fixture.open();

    assertThat(fixture.valuesFrom(0)).isEqualTo(numbers(0, 20));
    assertThat(fixture.log.dir().topicId()).isEqualTo(LogFixture.TOPIC_ID);
  }
}
