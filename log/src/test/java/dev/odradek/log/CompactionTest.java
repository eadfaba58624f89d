package dev.odradek.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Slice;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest extends LogTestBase {
  private static CleanupPolicy policy(double minDirtyRatio, long minLagMs, long maxLagMs) {
    return new CleanupPolicy(-1, -1, true, minDirtyRatio, minLagMs, maxLagMs, 1000);
  }

  private void rollAndCompact() throws IOException {
    it.roll();
    it.compact();
  }

  @ParameterizedTest
  @EnumSource(Compression.class)
  void eachKeyKeepsItsLatestRecordAtItsOffsetAndInItsCodec(Compression compression)
      throws IOException {
    it.append(it.keyed(compression, "a=1", "b=1", "c=1"));
    it.append(it.keyed(compression, "a=2", "c=2", "a=3"));

    rollAndCompact();
    it.restart();

    assertThat(it.records()).containsExactly(entry(1L, "b=1"), entry(4L, "c=2"), entry(5L, "a=3"));
    assertThat(it.batchesFrom(0)).allMatch(batch -> batch.compression() == compression);
    assertThat(it.path.resolve("cleaning")).doesNotExist();
  }

  @Test
  void theActiveSegmentIsNeitherCompactedNorAReasonToCompact() throws IOException {
    it.put("a=1");
    it.roll();
    it.put("a=2", "a=3");

    it.compact();

    assertThat(it.records()).hasSize(3);
  }

  @Test
  void aCleanedBatchKeepsItsRangeAndItsProducer() throws IOException {
    it.epoch = 3;
    it.append(LogFixture.sentBy(7, 2, 0, it.keyed(Compression.NONE, "a=1", "b=1", "c=1")));
    it.put("a=2", "c=2");

    rollAndCompact();

    BatchView batch = it.batchesFrom(0).get(0);
    assertThat(
            List.<Number>of(
                batch.baseOffset(),
                batch.lastOffsetDelta(),
                batch.recordCount(),
                batch.leaderEpoch(),
                batch.producerId(),
                batch.producerEpoch(),
                batch.lastSequence()))
        .containsExactly(0L, 2, 1, 3, 7L, (short) 2, 2);
  }

  @Test
  void onlyALiveProducersLastBatchStaysWhenItIsEmpty() throws IOException {
    it.append(LogFixture.sentBy(7, 0, 0, it.keyed(Compression.GZIP, "a=1")));
    it.append(LogFixture.sentBy(7, 0, 1, it.keyed(Compression.GZIP, "a=2")));
    it.put("a=3");

    rollAndCompact();
    assertThat(it.batchesFrom(0))
        .extracting(BatchView::baseOffset, BatchView::recordCount)
        .containsExactly(tuple(1L, 0), tuple(2L, 1));

    it.log.forgetProducersIdleFor(0);
    it.put("b=1");
    rollAndCompact();
    assertThat(it.batchesFrom(0)).extracting(BatchView::baseOffset).containsExactly(2L, 3L);
  }

  @Test
  void anEmptiedBatchIsNotTakenForTheLargestTimestamp() throws IOException {
    it.append(
        LogFixture.sentBy(
            7, 0, 0, new BatchBuilder(Compression.NONE).add(90, new byte[1], new byte[1]).build()));
    it.append(new BatchBuilder(Compression.NONE).add(20, new byte[1], new byte[1]).build());

    rollAndCompact();

    assertThat(it.log.view().withLargestTimestamp(2)).isEqualTo(new LogView.TimedOffset(1, 20));
  }

  @Test
  void aTombstoneStaysForItsTimeFromTheFirstPassAndThenGoesWithNoFurtherWrite() throws IOException {
    long writtenMs = it.clock.wallMs();
    it.put("a=1", "b=1");
    it.put("a");
    it.clock.advance(Duration.ofDays(1));
    rollAndCompact();
    it.restart();
    it.roll();

    it.clock.advance(Duration.ofMillis(999));
    it.compact();
    assertThat(it.records().values()).containsExactly("b=1", "a");
    assertThat(it.log.view().firstAtOrAfter(writtenMs + 1, 3))
        .as("a record that has the horizon for its time")
        .isNull();

    it.clock.advance(Duration.ofMillis(1));
    it.compact();
    assertThat(it.records().values()).containsExactly("b=1");
    assertThat(it.log.view().endOffset()).isEqualTo(3);
  }

  @Test
  void aLogIsLeftUntilEnoughOfItIsDirty() throws IOException {
    it.put("a=1", "b=" + "x".repeat(200));
    rollAndCompact();
    it.put("a=2");
    it.roll();

    it.compact(policy(0.5, 0, Long.MAX_VALUE));
    assertThat(it.records()).hasSize(3);

    it.compact(policy(0.1, 0, Long.MAX_VALUE));
    assertThat(it.records()).hasSize(2);
  }

  @Test
  void youngRecordsAreLeftAndOldOnesDoNotWaitForARoll() throws IOException {
    it.put("a=1", "a=2");
    it.roll();
    it.put("a=3");

    it.clock.advance(Duration.ofSeconds(59));
    it.compact(policy(0, 60_000, 120_000));
    assertThat(it.records()).hasSize(3);

    it.clock.advance(Duration.ofSeconds(62));
    it.compact(policy(1, 60_000, 120_000));
    assertThat(it.records().values()).containsExactly("a=3");
  }

  @Test
  void steadyWritesWithoutTimestampsDoNotPutOffTheMaximumLag() throws IOException {
    for (int i = 0; i < 3; i++) {
      it.append(
          new BatchBuilder(Compression.NONE)
              .add(BatchView.NO_TIMESTAMP, "a".getBytes(UTF_8), ("" + i).getBytes(UTF_8))
              .build());
      it.clock.advance(Duration.ofSeconds(50));
      it.disk.setModifiedMs(it.files(FileKind.LOG).get(0), it.clock.wallMs());
      it.compact(policy(0, 0, 120_000));
    }

    assertThat(it.records().values()).containsExactly("a=2");
  }

  @Test
  void smallSegmentsAreMergedUpToTheSegmentSize() throws IOException {
    for (int i = 0; i < 20; i++) {
      it.put("key" + i + "=1");
      it.roll();
    }
    it.rollAtBytes((int) it.log.view().sizeBytes() / 2 + 20);

    it.compact();

    assertThat(it.baseOffsets()).containsExactly(0L, 10L, 20L);
    assertThat(it.files(FileKind.SUMMARY)).hasSize(2);
    assertThat(it.records()).hasSize(20);
  }

  @Test
  void mergingDoesNotKeepOldRecordsFromRetention() throws IOException {
    var policy = new CleanupPolicy(60_000, -1, true, 0, 0, Long.MAX_VALUE, 1000);
    for (int i = 0; i < 20; i++) {
      it.put("key" + i + "=1");
      it.roll();
      it.compact(policy);
      it.retain(60_000, -1);
      it.clock.advance(Duration.ofSeconds(10));
    }

    assertThat(it.records().size()).isBetween(6, 10);
  }

  @Test
  void aHugeGapBetweenOffsetsStopsNeitherTheCleanerNorAReader() throws IOException {
    it.put("a=1", "b=1");
    BatchView sparse = it.keyed(Compression.NONE, "a=2");
    sparse.buffer().setInt(23, Integer.MAX_VALUE - 1);
    it.append(LogFixture.resealed(sparse));
    it.put("a=3");

    rollAndCompact();
    it.restart();

    assertThat(it.records())
        .containsExactly(entry(1L, "b=1"), entry(Integer.MAX_VALUE + 2L, "a=3"));
  }

  @Test
  void moreKeysThanFitInItsBuffersAreDoneInOnePass() throws IOException {
    int keys = 300_000;
    it.rollAtBytes(4 << 20);
    for (int first = 0; first < 2 * keys; first += 1000) {
      it.put(
          IntStream.range(first, first + 1000)
              .mapToObj(i -> i % keys + "=" + i / keys)
              .toArray(String[]::new));
    }

    rollAndCompact();

    assertThat(it.records())
        .hasSize(keys)
        .satisfies(records -> assertThat(it.records().firstKey()).isEqualTo(keys));
  }

  @Test
  void gapsBetweenSegmentsAreNotTakenForATornWriteWhenSummariesAreLost() throws IOException {
    it.rollAtBytes(200);
    it.put("a=" + "x".repeat(60));
    it.put("b=1");
    it.put("b=" + "x".repeat(100));
    rollAndCompact();
    it.kill();
    for (Path summary : it.files(FileKind.SUMMARY)) {
      Files.delete(summary);
    }

    it.open();

    assertThat(it.records().keySet()).containsExactly(0L, 2L);
  }

  @Test
  void aSendThatIsUnderWayOutlivesItsSegmentAndALateReaderIsSentToTheNewOne() throws IOException {
    it.put("a=1", "a=2");
    LogView stale = it.log.view();
    Slice sending = stale.read(0, 2, 1000, true);

    List<BatchView> late =
        it.log.read(
            view -> {
              if (view.segments().size() == 1) {
                rollAndCompact();
              }
              return LogFixture.take(view.read(0, 2, 1000, true));
            });

    assertThat(late.get(0).recordCount()).isEqualTo(1);
    assertThat(LogFixture.take(sending).get(0).recordCount()).isEqualTo(2);
  }

  @Test
  void damageIsReportedWithItsFileAndPositionAndNothingIsChanged() throws IOException {
    it.put("a=1");
    int position = (int) it.log.view().sizeBytes();
    it.put("a=2");
    it.roll();
    Path file = it.files(FileKind.LOG).get(0);
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length - 2]++;
    Files.write(file, bytes);

    assertThatThrownBy(it::compact).hasMessageContaining(file + " is damaged at byte " + position);
    assertThat(file).hasBinaryContent(bytes);
    assertThat(it.path.resolve("cleaning")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void dyingAtAnyStepLosesNothingAndBringsNothingBack(boolean cutsPower, @TempDir Path root)
      throws IOException {
    boolean hasDied = true;
    for (int steps = 0; hasDied; steps++) {
      it.close();
      it = new LogFixture(root.resolve("try" + steps));
      for (String record : List.of("a=1", "b=1", "a", "c=1", "b=2", "c=2")) {
        it.put(record);
        it.roll();
      }
      it.runBackground();
      it.rollAtBytes(150);

      it.disk.dieAfter(steps);
      hasDied = catchThrowable(it::compact) != null;
      it.kill();
      it.disk.dieAfter(Long.MAX_VALUE);
      if (cutsPower) {
        it.disk.cutPower();
      }
      it.open();

      assertThat(it.records().values()).as("after %d steps", steps).contains("a", "b=2", "c=2");
      it.rollAtBytes(150);
      rollAndCompact();
      assertThat(it.records().values())
          .as("after %d steps", steps)
          .containsExactly("a", "b=2", "c=2");
    }
  }
}
