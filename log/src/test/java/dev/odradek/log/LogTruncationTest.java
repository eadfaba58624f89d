package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.sentBy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.log.segment.LogFileType;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.protocol.wire.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks what only a follower does to its log: truncation, and appends with gaps. */
class LogTruncationTest extends LogTestBase {
  private void copy(long offset, int epoch, String... values) throws IOException {
    BatchView batch = batch(1, values);
    batch.assignOffsetAndEpoch(offset, epoch);
    if (fixture.log.overflowsOffsetIndex(batch)) {
      fixture.log.maintenance().allowGapUntil(offset);
    }
    fixture.log.appendAsFollower(batch, fixture.config);
  }

  @Test
  void truncationAlsoRemovesLeaderEpochsAndProducerState() throws IOException {
    fixture.append(sentBy(7, 0, 0, batch(1, "kept")));
    fixture.epoch = 3;
    fixture.append(sentBy(7, 0, 1, batch(1, "truncated")));
    fixture.restart();

    new LogTruncation(fixture.log).truncateTo(1);
    fixture.epoch = 2;

    assertThat(fixture.append(sentBy(7, 0, 1, batch(1, "again"))).baseOffset()).isEqualTo(1);
    fixture.restart();
    assertThat(fixture.valuesFrom(0)).containsExactly("kept", "again");
    assertThat(fixture.log.latestEpoch()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aPendingResponseNeverSendsRecordsWrittenAfterATruncation(int kept) throws IOException {
    fixture.appendNumbered(kept);
    fixture.append(batch(1, "old"));
    Records sending = fixture.log.view().read(kept, kept + 1, 1000, true).records();

    new LogTruncation(fixture.log).truncateTo(kept);
    fixture.append(batch(1, "new"));

    ByteBuf sent = Unpooled.wrappedBuffer(new byte[sending.sizeBytes()]).clear();
    Throwable failure = catchThrowable(() -> sending.copyTo(sent, 0, sending.sizeBytes()));
    sending.release();
    assertThat(failure == null ? sent.toString(UTF_8) : failure.toString())
        .containsAnyOf("old", "EOFException");
  }

  @Test
  void aPowerLossDuringTruncationLeavesAPrefixAndAfterItUndoesNothing(@TempDir Path root)
      throws IOException {
    for (int steps = 0; ; steps++) {
      try (var other = new LogFixture(root.resolve("run-" + steps))) {
        other.rollAtBytes(300);
        other.appendNumbered(20);
        other.restart();
        other.disk.crashAfter(steps);
        boolean isDone = catchThrowable(() -> new LogTruncation(other.log).truncateTo(6)) == null;
        other.crash();
        other.disk.losePower();
        other.disk.crashAfter(Long.MAX_VALUE);
        other.open();

        long end = other.log.view().logEndOffset();
        assertThat(end).isBetween(6L, isDone ? 6L : 20L);
        assertThat(other.valuesFrom(0)).isEqualTo(numbers(0, end));
        if (isDone) {
          return;
        }
      }
    }
  }

  @Test
  void aLogThatIsFullyTruncatedToInsideABatchAcceptsThatWholeBatch() throws IOException {
    fixture.appendNumbered(3);

    new LogTruncation(fixture.log).truncateFullyAndStartAt(11);
    assertThat(fixture.log.view().highWatermark()).isEqualTo(11);
    copy(10, 4, "hidden", "shown");

    fixture.restart();
    assertThat(fixture.records()).isEqualTo(Map.of(11L, "shown"));
    assertThat(fixture.log.epochForOffset(11)).isEqualTo(4);
  }

  @Test
  void aGapThatNoIndexCanSpanStartsASegmentAndSurvivesACrash() throws IOException {
    copy(0, 0, "a");
    copy(5, 0, "b");
    copy(5_000_000_000L, 0, "c");

    fixture.crash();
    fixture.open();

    assertThat(fixture.records()).isEqualTo(Map.of(0L, "a", 5L, "b", 5_000_000_000L, "c"));
  }

  @Test
  void truncationPreemptsARunningCleaner() throws Exception {
    fixture.put("a=1", "a=2");
    fixture.roll();
    fixture.put("b=1");
    fixture.runBackground();
    var truncation =
        new FutureTask<Void>(
            () -> {
              new LogTruncation(fixture.log).truncateTo(2);
              return null;
            });
    var truncatingThread = new Thread(truncation);
    fixture.disk.onFsync(
        () -> {
          if (truncatingThread.getState() == Thread.State.NEW) {
            truncatingThread.start();
            while (truncatingThread.getState() != Thread.State.WAITING) {
              Thread.onSpinWait();
            }
          }
        });

    fixture.compact();
    truncation.get();

    assertThat(fixture.records().values()).containsExactly("a=1", "a=2");
  }

  private List<Long> offsetsSetAside() throws IOException {
    List<Long> offsets = new ArrayList<>();
    Path setAsideDir = fixture.path.resolveSibling("set-aside");
    if (Files.exists(setAsideDir)) {
      try (Stream<Path> files = Files.walk(setAsideDir)) {
        for (Path file : files.filter(LogFileType.LOG::matches).sorted().toList()) {
          assertThat(file.getParent()).hasFileName("orders-0");
          BatchView.all(Unpooled.wrappedBuffer(Files.readAllBytes(file)))
              .forEach(batch -> offsets.add(batch.baseOffset()));
        }
      }
    }
    return offsets;
  }

  @ParameterizedTest
  @CsvSource({"tail, 0", "tail, 1", "tail, 3", "tail, 5", "fully, 2", "fully, 6", "fully, 50"})
  void committedRecordsThatAreTruncatedAreSetAside(String how, long offset) throws IOException {
    fixture.appendNumbered(3);
    fixture.roll();
    fixture.appendNumbered(3);

    if (how.equals("tail")) {
      new LogTruncation(fixture.log).truncateTo(offset);
    } else {
      new LogTruncation(fixture.log).truncateFullyAndStartAt(offset);
    }
    fixture.crash();
    fixture.disk.losePower();

    assertThat(offsetsSetAside()).isEqualTo(LongStream.range(offset, 6).boxed().toList());
  }

  @Test
  void recordsThatWereNeverCommittedAreNotSetAside() throws IOException {
    fixture.appendNumbered(2);
    fixture.log.append(
        LogFixture.batch(1, "unreplicated"), VerificationGuard.UNVERIFIED, 0, fixture.config);

    new LogTruncation(fixture.log).truncateTo(2);

    assertThat(fixture.log.view().logEndOffset()).isEqualTo(2);
    assertThat(offsetsSetAside()).isEmpty();
  }
}
