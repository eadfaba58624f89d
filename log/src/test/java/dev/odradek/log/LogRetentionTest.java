package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.odradek.log.segment.LogFileType;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.VerificationGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LogRetentionTest extends LogTestBase {
  private static final long NO_LIMIT = -1;

  /** Writes three segments of two records, a minute apart. The last is the active one. */
  private void threeSegments() throws IOException {
    for (int i = 0; i < 3; i++) {
      fixture.roll();
      fixture.put("a=" + i, "b=" + i);
      fixture.clock.advance(Duration.ofMinutes(1));
    }
  }

  @Test
  void aSegmentIsDeletedWhenItsNewestRecordIsTooOld() throws IOException {
    threeSegments();

    fixture.enforceRetention(120_000, NO_LIMIT);

    assertThat(fixture.baseOffsets()).containsExactly(2L, 4L);
    assertThat(fixture.log.view().logStartOffset()).isEqualTo(2);
    assertThat(fixture.disk.list(fixture.path))
        .noneMatch(file -> file.getFileName().toString().startsWith("0".repeat(20)));
  }

  @Test
  void oneRecentRecordKeepsItsSegmentAndAllLaterOnes() throws IOException {
    fixture.append(LogFixture.batch(fixture.clock.wallMs(), "recent"));
    fixture.append(LogFixture.batch(1, "ancient"));
    fixture.roll();
    fixture.append(LogFixture.batch(1, "ancient"));

    fixture.enforceRetention(1000, NO_LIMIT);

    assertThat(fixture.valuesFrom(0)).hasSize(3);
  }

  @Test
  void recordsWithNoTimestampAgeWithTheirFile() throws IOException {
    fixture.append(LogFixture.batch(BatchView.NO_TIMESTAMP, "a"));

    fixture.enforceRetention(3_600_000, NO_LIMIT);
    assertThat(fixture.log.view().logStartOffset()).isZero();

    fixture.clock.advance(Duration.ofHours(2));
    fixture.enforceRetention(3_600_000, NO_LIMIT);
    assertThat(fixture.log.view().logStartOffset()).isEqualTo(1);
  }

  @Test
  void segmentsAreDeletedWhileTheRestExceedsRetentionBytes() throws IOException {
    threeSegments();
    long segmentBytes = fixture.log.view().sizeBytes() / 3;

    fixture.enforceRetention(NO_LIMIT, segmentBytes + 1);

    assertThat(fixture.baseOffsets()).containsExactly(2L, 4L);
  }

  @Test
  void nothingAtOrAboveTheHighWatermarkIsDeletedOrCompacted() throws IOException {
    fixture.put("a=1");
    fixture.log.append(
        fixture.keyedBatch(Compression.NONE, "a=2"),
        VerificationGuard.UNVERIFIED,
        0,
        fixture.config);
    fixture.roll();
    fixture.clock.advance(Duration.ofDays(1));

    fixture.enforceRetention(1, 0);
    fixture.compact();

    assertThat(fixture.records().values()).containsExactly("a=1", "a=2");
  }

  @Test
  void theLogEndOffsetSurvivesAPowerLossWhenEverythingHasExpired() throws IOException {
    threeSegments();

    fixture.enforceRetention(1, NO_LIMIT);
    fixture.enforceRetention(1, 0);
    fixture.crash();
    fixture.disk.losePower();
    fixture.open();

    assertThat(fixture.baseOffsets()).containsExactly(6L);
    assertThat(fixture.append(LogFixture.batch(0, "next")).baseOffset()).isEqualTo(6);
  }

  @Test
  void retentionMakesRoomOnAFullDisk() throws IOException {
    threeSegments();
    fixture.disk.setFull(true);

    fixture.enforceRetention(1, NO_LIMIT);

    assertThat(fixture.log.view().sizeBytes()).isZero();
    assertThat(fixture.files(LogFileType.LOG)).hasSize(1);
  }

  @Test
  void aProducerOutlivesItsRecordsUntilItHasBeenIdleLongEnough() throws IOException {
    fixture.append(LogFixture.sentBy(7, 0, 0, fixture.keyedBatch(Compression.NONE, "a=1")));
    fixture.clock.advance(Duration.ofHours(1));
    fixture.enforceRetention(1, NO_LIMIT);
    fixture.crash();
    fixture.open();

    fixture.log.expireProducersIdleFor(Duration.ofHours(2).toMillis());
    assertThat(fixture.append(LogFixture.sentBy(7, 0, 5, LogFixture.batch(0, "gap"))).error())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);

    fixture.log.expireProducersIdleFor(Duration.ofHours(1).toMillis());
    assertThat(fixture.append(LogFixture.sentBy(7, 0, 5, LogFixture.batch(0, "gap"))).error())
        .isEqualTo(NONE);
  }

  @Test
  void aProducerOfOldTimestampsIsNotTakenForIdle() throws IOException {
    fixture.append(LogFixture.sentBy(7, 0, 0, LogFixture.batch(1, "backfill")));

    fixture.log.expireProducersIdleFor(1000);

    assertThat(fixture.log.producers()).hasSize(1);
  }

  @Test
  void aLogStartOffsetInsideABatchSurvivesARestartAndCompaction() throws IOException {
    threeSegments();
    fixture.log.maintenance().deleteRecordsBefore(3);
    fixture.restart();

    fixture.enforceRetention(NO_LIMIT, NO_LIMIT);
    assertThat(fixture.baseOffsets()).containsExactly(2L, 4L);
    assertThat(fixture.records().firstKey()).isEqualTo(3);

    fixture.roll();
    fixture.compact();
    assertThat(fixture.records()).containsExactly(entry(4L, "a=2"), entry(5L, "b=2"));
    assertThat(fixture.log.view().logStartOffset()).isEqualTo(3);
  }

  @Test
  void deletedOffsetsAreNotReusedAfterAPowerLoss() throws IOException {
    fixture.put("a=1", "b=1");
    fixture.log.maintenance().deleteRecordsBefore(2);
    fixture.crash();
    fixture.disk.losePower();
    fixture.open();

    assertThat(fixture.append(LogFixture.batch(0, "next")).baseOffset()).isEqualTo(2);
  }

  @Test
  void theLargestTimestampIsOfARecordThatIsLeft() throws IOException {
    fixture.append(
        new BatchBuilder(Compression.NONE)
            .add(90, null, null)
            .add(20, null, null)
            .add(30, null, null)
            .build());

    fixture.log.maintenance().deleteRecordsBefore(1);

    assertThat(fixture.log.view().offsetOfMaxTimestamp(3))
        .isEqualTo(new LogView.OffsetAndTimestamp(2, 30));
  }

  @Test
  void aLogWithCorruptMarksDoesNotOpen() throws IOException {
    fixture.put("a=1");
    fixture.log.maintenance().deleteRecordsBefore(1);
    fixture.log.close();
    Files.writeString(fixture.path.resolve("log-marks"), "damaged");

    assertThatThrownBy(fixture::open).hasMessageContaining("log-marks is damaged");
  }
}
