package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.sentBy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.log.segment.FileKind;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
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

/** What only a follower does to its log. */
class TruncationTest extends LogTestBase {
  private void copy(long offset, int epoch, String... values) throws IOException {
    BatchView batch = batch(1, values);
    batch.assignPosition(offset, epoch);
    if (it.log.isOutOfReach(batch)) {
      it.log.upkeep().allowGapUntil(offset);
    }
    it.log.appendCopy(batch, it.settings);
  }

  @Test
  void aCutTakesItsEpochsAndItsProducersBatchesWithIt() throws IOException {
    it.append(sentBy(7, 0, 0, batch(1, "kept")));
    it.epoch = 3;
    it.append(sentBy(7, 0, 1, batch(1, "cut")));
    it.restart();

    new Truncation(it.log).cutFrom(1);
    it.epoch = 2;

    assertThat(it.append(sentBy(7, 0, 1, batch(1, "again"))).baseOffset()).isEqualTo(1);
    it.restart();
    assertThat(it.valuesFrom(0)).containsExactly("kept", "again");
    assertThat(it.log.latestEpoch()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aSendThatIsUnderWayNeverFindsOtherRecordsInThePlaceOfItsOwn(int kept) throws IOException {
    it.appendNumbered(kept);
    it.append(batch(1, "old"));
    Records sending = it.log.view().read(kept, kept + 1, 1000, true).records();

    new Truncation(it.log).cutFrom(kept);
    it.append(batch(1, "new"));

    ByteBuf sent = Unpooled.wrappedBuffer(new byte[sending.sizeBytes()]).clear();
    Throwable failure = catchThrowable(() -> sending.copyTo(sent, 0, sending.sizeBytes()));
    sending.release();
    assertThat(failure == null ? sent.toString(UTF_8) : failure.toString())
        .containsAnyOf("old", "EOFException");
  }

  @Test
  void aPowerCutAtAnyStepOfACutLeavesAFirstPartAndAfterItOnlyWhatWasKept(@TempDir Path root)
      throws IOException {
    for (int steps = 0; ; steps++) {
      try (var other = new LogFixture(root.resolve("run-" + steps))) {
        other.rollAtBytes(300);
        other.appendNumbered(20);
        other.restart();
        other.disk.dieAfter(steps);
        boolean isDone = catchThrowable(() -> new Truncation(other.log).cutFrom(6)) == null;
        other.kill();
        other.disk.cutPower();
        other.disk.dieAfter(Long.MAX_VALUE);
        other.open();

        long end = other.log.view().endOffset();
        assertThat(end).isBetween(6L, isDone ? 6L : 20L);
        assertThat(other.valuesFrom(0)).isEqualTo(numbers(0, end));
        if (isDone) {
          return;
        }
      }
    }
  }

  @Test
  void aLogThatStartsAgainInsideABatchTakesAllOfThatBatch() throws IOException {
    it.appendNumbered(3);

    new Truncation(it.log).restartAt(11);
    assertThat(it.log.view().highWatermark()).isEqualTo(11);
    copy(10, 4, "hidden", "shown");

    it.restart();
    assertThat(it.records()).isEqualTo(Map.of(11L, "shown"));
    assertThat(it.log.epochAt(11)).isEqualTo(4);
  }

  @Test
  void aGapThatNoIndexCanSpanStartsASegmentAndSurvivesACrash() throws IOException {
    copy(0, 0, "a");
    copy(5, 0, "b");
    copy(5_000_000_000L, 0, "c");

    it.kill();
    it.open();

    assertThat(it.records()).isEqualTo(Map.of(0L, "a", 5L, "b", 5_000_000_000L, "c"));
  }

  @Test
  void aCompactionThatIsUnderWayGivesWayToACut() throws Exception {
    it.put("a=1", "a=2");
    it.roll();
    it.put("b=1");
    it.runBackground();
    var cut =
        new FutureTask<Void>(
            () -> {
              new Truncation(it.log).cutFrom(2);
              return null;
            });
    var cutter = new Thread(cut);
    it.disk.onSync(
        () -> {
          if (cutter.getState() == Thread.State.NEW) {
            cutter.start();
            while (cutter.getState() != Thread.State.WAITING) {
              Thread.onSpinWait();
            }
          }
        });

    it.compact();
    cut.get();

    assertThat(it.records().values()).containsExactly("a=1", "a=2");
  }

  private List<Long> offsetsSetAside() throws IOException {
    List<Long> offsets = new ArrayList<>();
    Path shelf = it.path.resolveSibling("set-aside");
    if (Files.exists(shelf)) {
      try (Stream<Path> files = Files.walk(shelf)) {
        for (Path file : files.filter(FileKind.LOG::isOf).sorted().toList()) {
          assertThat(file.getParent()).hasFileName("orders-0");
          BatchView.all(Unpooled.wrappedBuffer(Files.readAllBytes(file)))
              .forEach(batch -> offsets.add(batch.baseOffset()));
        }
      }
    }
    return offsets;
  }

  @ParameterizedTest
  @CsvSource({"cut, 0", "cut, 1", "cut, 3", "cut, 5", "restart, 2", "restart, 6", "restart, 50"})
  void committedRecordsThatAreCutAreSetAside(String how, long offset) throws IOException {
    it.appendNumbered(3);
    it.roll();
    it.appendNumbered(3);

    if (how.equals("cut")) {
      new Truncation(it.log).cutFrom(offset);
    } else {
      new Truncation(it.log).restartAt(offset);
    }
    it.kill();
    it.disk.cutPower();

    assertThat(offsetsSetAside()).isEqualTo(LongStream.range(offset, 6).boxed().toList());
  }

  @Test
  void recordsThatWereNeverCommittedAreNotSetAside() throws IOException {
    it.appendNumbered(2);
    it.log.append(LogFixture.batch(1, "unreplicated"), Clearance.NOT_ASKED, 0, it.settings);

    new Truncation(it.log).cutFrom(2);

    assertThat(it.log.view().endOffset()).isEqualTo(2);
    assertThat(offsetsSetAside()).isEmpty();
  }
}
