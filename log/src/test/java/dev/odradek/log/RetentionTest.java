package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.odradek.log.segment.FileKind;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RetentionTest extends LogTestBase {
  private static final long NO_LIMIT = -1;

  /** Three segments of two records, a minute apart. The last is the active one. */
  private void threeSegments() throws IOException {
    for (int i = 0; i < 3; i++) {
      it.roll();
      it.put("a=" + i, "b=" + i);
      it.clock.advance(Duration.ofMinutes(1));
    }
  }

  @Test
  void aSegmentGoesWhenItsNewestRecordIsTooOld() throws IOException {
    threeSegments();

    it.retain(120_000, NO_LIMIT);

    assertThat(it.baseOffsets()).containsExactly(2L, 4L);
    assertThat(it.log.view().startOffset()).isEqualTo(2);
    assertThat(it.disk.list(it.path))
        .noneMatch(file -> file.getFileName().toString().startsWith("0".repeat(20)));
  }

  @Test
  void oneRecentRecordKeepsItsSegmentAndAllLaterOnes() throws IOException {
    it.append(LogFixture.batch(it.clock.wallMs(), "recent"));
    it.append(LogFixture.batch(1, "ancient"));
    it.roll();
    it.append(LogFixture.batch(1, "ancient"));

    it.retain(1000, NO_LIMIT);

    assertThat(it.valuesFrom(0)).hasSize(3);
  }

  @Test
  void recordsWithNoTimestampAgeWithTheirFile() throws IOException {
    it.append(LogFixture.batch(BatchView.NO_TIMESTAMP, "a"));

    it.retain(3_600_000, NO_LIMIT);
    assertThat(it.log.view().startOffset()).isZero();

    it.clock.advance(Duration.ofHours(2));
    it.retain(3_600_000, NO_LIMIT);
    assertThat(it.log.view().startOffset()).isEqualTo(1);
  }

  @Test
  void segmentsGoWhileTheRestIsLargeEnough() throws IOException {
    threeSegments();
    long segmentBytes = it.log.view().sizeBytes() / 3;

    it.retain(NO_LIMIT, segmentBytes + 1);

    assertThat(it.baseOffsets()).containsExactly(2L, 4L);
  }

  @Test
  void nothingAtOrAboveTheHighWatermarkIsDeletedOrCompacted() throws IOException {
    it.put("a=1");
    it.log.append(it.keyed(Compression.NONE, "a=2"), Clearance.NOT_ASKED, 0, it.settings);
    it.roll();
    it.clock.advance(Duration.ofDays(1));

    it.retain(1, 0);
    it.compact();

    assertThat(it.records().values()).containsExactly("a=1", "a=2");
  }

  @Test
  void whenEverythingHasExpiredOffsetsStillGoOnAfterAPowerCut() throws IOException {
    threeSegments();

    it.retain(1, NO_LIMIT);
    it.retain(1, 0);
    it.kill();
    it.disk.cutPower();
    it.open();

    assertThat(it.baseOffsets()).containsExactly(6L);
    assertThat(it.append(LogFixture.batch(0, "next")).baseOffset()).isEqualTo(6);
  }

  @Test
  void retentionMakesRoomOnAFullDisk() throws IOException {
    threeSegments();
    it.disk.setFull(true);

    it.retain(1, NO_LIMIT);

    assertThat(it.log.view().sizeBytes()).isZero();
    assertThat(it.files(FileKind.LOG)).hasSize(1);
  }

  @Test
  void aProducerOutlivesItsRecordsUntilItHasBeenIdleLongEnough() throws IOException {
    it.append(LogFixture.sentBy(7, 0, 0, it.keyed(Compression.NONE, "a=1")));
    it.clock.advance(Duration.ofHours(1));
    it.retain(1, NO_LIMIT);
    it.kill();
    it.open();

    it.log.forgetProducersIdleFor(Duration.ofHours(2).toMillis());
    assertThat(it.append(LogFixture.sentBy(7, 0, 5, LogFixture.batch(0, "gap"))).error())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);

    it.log.forgetProducersIdleFor(Duration.ofHours(1).toMillis());
    assertThat(it.append(LogFixture.sentBy(7, 0, 5, LogFixture.batch(0, "gap"))).error())
        .isEqualTo(NONE);
  }

  @Test
  void aProducerOfOldTimestampsIsNotTakenForIdle() throws IOException {
    it.append(LogFixture.sentBy(7, 0, 0, LogFixture.batch(1, "backfill")));

    it.log.forgetProducersIdleFor(1000);

    assertThat(it.log.producers()).hasSize(1);
  }

  @Test
  void aStartInsideABatchSurvivesARestartAndCompactionRunsFromIt() throws IOException {
    threeSegments();
    it.log.upkeep().deleteRecordsBefore(3);
    it.restart();

    it.retain(NO_LIMIT, NO_LIMIT);
    assertThat(it.baseOffsets()).containsExactly(2L, 4L);
    assertThat(it.records().firstKey()).isEqualTo(3);

    it.roll();
    it.compact();
    assertThat(it.records()).containsExactly(entry(4L, "a=2"), entry(5L, "b=2"));
    assertThat(it.log.view().startOffset()).isEqualTo(3);
  }

  @Test
  void offsetsThatWereDeletedAreNotUsedAgainThoughAPowerCutTookTheirRecords() throws IOException {
    it.put("a=1", "b=1");
    it.log.upkeep().deleteRecordsBefore(2);
    it.kill();
    it.disk.cutPower();
    it.open();

    assertThat(it.append(LogFixture.batch(0, "next")).baseOffset()).isEqualTo(2);
  }

  @Test
  void theLargestTimestampIsOfARecordThatIsLeft() throws IOException {
    it.append(
        new BatchBuilder(Compression.NONE)
            .add(90, null, null)
            .add(20, null, null)
            .add(30, null, null)
            .build());

    it.log.upkeep().deleteRecordsBefore(1);

    assertThat(it.log.view().withLargestTimestamp(3)).isEqualTo(new LogView.TimedOffset(2, 30));
  }

  @Test
  void aDamagedRecordOfTheStartKeepsTheLogClosed() throws IOException {
    it.put("a=1");
    it.log.upkeep().deleteRecordsBefore(1);
    it.log.close();
    Files.writeString(it.path.resolve("log-marks"), "damaged");

    assertThatThrownBy(it::open).hasMessageContaining("log-marks is damaged");
  }
}
