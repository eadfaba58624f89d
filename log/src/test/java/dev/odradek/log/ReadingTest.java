package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.take;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogView.TimedOffset;
import dev.odradek.log.segment.Slice;
import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReadingTest extends LogTestBase {
  private record Stored(long baseOffset, long lastOffset, int sizeBytes, long timestamp) {}

  @Test
  void anyReadReturnsTheWholeBatchesThatFitAndAnyTimeFindsItsFirstRecord() throws IOException {
    var random = new Random(SEED);
    List<Stored> stored = new ArrayList<>();
    for (int i = 0; i < 1500; i++) {
      String[] values = new String[random.nextInt(1, 4)];
      Arrays.fill(values, "x".repeat(random.nextInt(150)));
      BatchView batch = batch(i + random.nextInt(200), values);
      it.append(batch);
      stored.add(
          new Stored(
              batch.baseOffset(), batch.lastOffset(), batch.sizeBytes(), batch.maxTimestamp()));
      if (random.nextInt(500) == 0) {
        it.restart();
      }
    }
    LogView view = it.log.view();
    for (int round = 0; round < 500; round++) {
      long offset = random.nextLong(view.endOffset());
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
      assertThat(take(view.read(offset, until, maxBytes, true)))
          .as("seed %d, round %d", SEED, round)
          .map(BatchView::baseOffset)
          .isEqualTo(expected);

      long time = random.nextInt(1800);
      assertThat(view.firstAtOrAfter(time, until))
          .isEqualTo(
              stored.stream()
                  .filter(batch -> batch.timestamp() >= time && batch.lastOffset() < until)
                  .map(batch -> new TimedOffset(batch.baseOffset(), batch.timestamp()))
                  .findFirst()
                  .orElse(null));
    }
  }

  @Test
  void findingAnOffsetReadsLittleMoreInALogAHundredTimesTheSize() throws IOException {
    it.rollAtBytes(1 << 30);
    it.appendNumbered(500);
    long smallBytes = bytesReadToFind(250);
    it.appendNumbered(50_000);

    assertThat(bytesReadToFind(25_000)).isLessThan(smallBytes + 1000);
  }

  private long bytesReadToFind(long offset) throws IOException {
    it.disk.takeReadBytes();
    assertThat(take(it.log.view().read(offset, offset + 1, 1, true)))
        .map(BatchView::baseOffset)
        .containsExactly(offset);
    return it.disk.takeReadBytes();
  }

  @Test
  void theLargestTimestampIgnoresRecordsThatAreNotYetCommitted() throws IOException {
    for (long timestamp : new long[] {5, 9, 9, 2, 50}) {
      it.append(batch(timestamp, "x"));
    }

    assertThat(it.log.view().withLargestTimestamp(4)).isEqualTo(new TimedOffset(1, 9));
    assertThat(it.log.view().withLargestTimestamp(5)).isEqualTo(new TimedOffset(4, 50));
  }

  @Test
  void openFilesStayBoundedHoweverManySegmentsThereAre() throws IOException {
    it.rollAtBytes(300);
    it.appendNumbered(200);
    it.runBackground();

    assertThat(it.valuesFrom(0)).isEqualTo(numbers(0, 200));
    assertThat(it.disk.openFiles()).isLessThanOrEqualTo(LogFixture.OPEN_FILE_LIMIT);
  }

  @Test
  void recordsBeingSentStayReadableAfterTheirLogIsDeleted() throws IOException {
    it.appendNumbered(3);
    Slice slice = it.log.view().read(0, 3, 1000, true);

    it.kill();
    new PartitionFolder(it.disk, it.path).deleteFiles();

    assertThat(take(slice)).hasSize(3).allMatch(BatchView::checksumHolds);
  }

  @Test
  void anEpochEndsWhereTheNextKnownOneBegins() throws IOException {
    for (int epoch : new int[] {2, 5}) {
      it.epoch = epoch;
      it.appendNumbered(10);
    }
    it.restart();
    it.log.beginEpoch(7);

    assertThat(IntStream.of(1, 2, 4, 5, 7, 8).mapToObj(it.log::endOfEpoch))
        .containsExactly(
            new EpochEnd(1, 0),
            new EpochEnd(2, 10),
            new EpochEnd(2, 10),
            new EpochEnd(5, 20),
            new EpochEnd(7, 20),
            EpochEnd.UNKNOWN);
    assertThat(it.log.epochAt(9)).isEqualTo(2);
    assertThat(it.log.epochAt(10)).isEqualTo(5);
  }
}
