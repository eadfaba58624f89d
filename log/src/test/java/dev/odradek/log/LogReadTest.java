package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.readAndRelease;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogView.OffsetAndTimestamp;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.log.state.LeaderEpochCache.EpochEndOffset;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogReadTest extends LogTestBase {
  private record Stored(long baseOffset, long lastOffset, int sizeBytes, long timestamp) {}

  @Test
  void anyReadReturnsTheWholeBatchesThatFitAndAnyTimeFindsItsFirstRecord() throws IOException {
    var random = new Random(SEED);
    List<Stored> stored = new ArrayList<>();
    for (int i = 0; i < 1500; i++) {
      String[] values = new String[random.nextInt(1, 4)];
      Arrays.fill(values, "x".repeat(random.nextInt(150)));
      BatchView batch = batch(i + random.nextInt(200), values);
      fixture.append(batch);
      stored.add(
          new Stored(
              batch.baseOffset(), batch.lastOffset(), batch.sizeBytes(), batch.maxTimestamp()));
      if (random.nextInt(500) == 0) {
        fixture.restart();
      }
    }
    LogView view = fixture.log.view();
    for (int round = 0; round < 500; round++) {
      long offset = random.nextLong(view.logEndOffset());
      long until = stored.get(random.nextInt(stored.size())).lastOffset() + 1;
      int maxBytes = random.nextInt(1 << random.nextInt(1, 20));
      List<Long> expected = new ArrayList<>();
      int totalBytes = 0;
      for (Stored batch : stored) {
        if (batch.lastOffset() >= offset && batch.lastOffset() < until) {
          totalBytes += batch.sizeBytes();
          if (totalBytes <= maxBytes || expected.isEmpty()) {
            expected.add(batch.baseOffset());
          }
        }
      }
      assertThat(readAndRelease(view.read(offset, until, maxBytes, true)))
          .as("seed %d, round %d", SEED, round)
          .map(BatchView::baseOffset)
          .isEqualTo(expected);

      long time = random.nextInt(1800);
      assertThat(view.offsetForTimestamp(time, until))
          .isEqualTo(
              stored.stream()
                  .filter(batch -> batch.timestamp() >= time && batch.lastOffset() < until)
                  .map(batch -> new OffsetAndTimestamp(batch.baseOffset(), batch.timestamp()))
                  .findFirst()
                  .orElse(null));
    }
  }

  @Test
  void findingAnOffsetReadsLittleMoreInALogAHundredTimesTheSize() throws IOException {
    fixture.rollAtBytes(1 << 30);
    fixture.appendNumbered(500);
    long smallBytes = bytesReadToFind(250);
    fixture.appendNumbered(50_000);

    assertThat(bytesReadToFind(25_000)).isLessThan(smallBytes + 1000);
  }

  private long bytesReadToFind(long offset) throws IOException {
    fixture.disk.takeReadBytes();
    assertThat(readAndRelease(fixture.log.view().read(offset, offset + 1, 1, true)))
        .map(BatchView::baseOffset)
        .containsExactly(offset);
    return fixture.disk.takeReadBytes();
  }

  @Test
  void theLargestTimestampIgnoresRecordsThatAreNotYetCommitted() throws IOException {
    for (long timestamp : new long[] {5, 9, 9, 2, 50}) {
      fixture.append(batch(timestamp, "x"));
    }

    assertThat(fixture.log.view().offsetOfMaxTimestamp(4)).isEqualTo(new OffsetAndTimestamp(1, 9));
    assertThat(fixture.log.view().offsetOfMaxTimestamp(5)).isEqualTo(new OffsetAndTimestamp(4, 50));
  }

  @Test
  void openFilesStayBoundedHoweverManySegmentsThereAre() throws IOException {
    fixture.rollAtBytes(300);
    fixture.appendNumbered(200);
    fixture.runBackground();

    assertThat(fixture.valuesFrom(0)).isEqualTo(numbers(0, 200));
    assertThat(fixture.disk.openFiles()).isLessThanOrEqualTo(LogFixture.OPEN_FILE_LIMIT);
  }

  @Test
  void recordsBeingSentStayReadableAfterTheirLogIsDeleted() throws IOException {
    fixture.appendNumbered(3);
    LogSlice slice = fixture.log.view().read(0, 3, 1000, true);

    fixture.crash();
    new PartitionDir(fixture.disk, fixture.path).deleteFiles();

    assertThat(readAndRelease(slice)).hasSize(3).allMatch(BatchView::isChecksumValid);
  }

  @Test
  void anEpochEndsWhereTheNextKnownOneBegins() throws IOException {
    for (int epoch : new int[] {2, 5}) {
      fixture.epoch = epoch;
      fixture.appendNumbered(10);
    }
    fixture.restart();
    fixture.log.assignEpochStartOffset(7);

    assertThat(IntStream.of(1, 2, 4, 5, 7, 8).mapToObj(fixture.log::endOffsetForEpoch))
        .containsExactly(
            new EpochEndOffset(1, 0),
            new EpochEndOffset(2, 10),
            new EpochEndOffset(2, 10),
            new EpochEndOffset(5, 20),
            new EpochEndOffset(7, 20),
            EpochEndOffset.UNKNOWN);
    assertThat(fixture.log.epochForOffset(9)).isEqualTo(2);
    assertThat(fixture.log.epochForOffset(10)).isEqualTo(5);
  }
}
