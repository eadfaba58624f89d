package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.sentBy;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AppendingTest extends LogTestBase {
  @Test
  void aNewPartitionHasNoSegmentUntilItsFirstWrite() throws IOException {
    it.restart();

    assertThat(it.disk.list(it.path)).containsExactly(it.path.resolve("partition.metadata"));
  }

  @Test
  void aSegmentRollsBeforeItOutgrowsItsSize() throws IOException {
    it.rollAtBytes(3 * batch(0, "0").sizeBytes());
    it.appendNumbered(7);

    assertThat(it.baseOffsets()).containsExactly(0L, 3L, 6L);
  }

  @Test
  void aSegmentRollsByTheAgeOfItsRecordsEvenAcrossARestart() throws IOException {
    it.settings = LogFixture.settings(1 << 20, 25, 0, 1 << 20, 100);
    it.appendNumbered(2);
    it.restart();
    it.appendNumbered(5);

    assertThat(it.baseOffsets()).containsExactly(0L, 3L, 6L);
  }

  @Test
  void jitterShortensEachSegmentByItsOwnAmountAndLengthensNone() throws IOException {
    it.settings = LogFixture.settings(1 << 20, 95, 95, 1 << 20, 100);
    it.appendNumbered(200); // At least 20 segments of 1 to 10 records: never all alike.

    List<Long> bases = it.baseOffsets();
    assertThat(
            IntStream.range(1, bases.size())
                .mapToObj(i -> bases.get(i) - bases.get(i - 1))
                .distinct())
        .hasSizeGreaterThan(1)
        .allMatch(records -> records <= 10);
  }

  @Test
  void recordsWithoutTimestampsAgeByTheClock() throws IOException {
    it.settings = LogFixture.settings(1 << 20, 1000, 0, 1 << 20, 100);
    it.append(batch(-1, "a"));
    it.append(batch(-1, "b"));
    it.clock.advance(Duration.ofSeconds(2));
    it.append(batch(-1, "c"));

    assertThat(it.baseOffsets()).containsExactly(0L, 2L);
  }

  @Test
  void aSegmentRollsWhenAnIndexIsFull() throws IOException {
    it.settings = LogFixture.settings(1 << 20, Long.MAX_VALUE, 0, 24, 0);
    it.appendNumbered(7);

    assertThat(it.baseOffsets()).containsExactly(0L, 3L, 6L);
  }

  @Test
  void aSegmentRollsBeforeAnOffsetOutgrowsItsIndex() throws IOException {
    BatchView sparse = batch(0, "first");
    sparse.buffer().setInt(23, Integer.MAX_VALUE - 1); // Its last offset, as compaction leaves it.
    it.append(LogFixture.resealed(sparse));
    it.appendNumbered(3);
    it.restart();

    assertThat(it.baseOffsets()).containsExactly(0L, 1L << 31);
    assertThat(it.valuesFrom(Integer.MAX_VALUE))
        .isEqualTo(numbers(Integer.MAX_VALUE, Integer.MAX_VALUE + 3L));
  }

  @Test
  void noSyncRunsUnderTheAppendLock() throws IOException {
    List<Boolean> heldTheLock = new ArrayList<>();
    it.disk.onSync(() -> heldTheLock.add(Thread.holdsLock(it.log)));
    it.rollAtBytes(200);
    it.appendNumbered(10);
    it.runBackground();
    it.log.close();

    assertThat(heldTheLock).containsOnly(false);
  }

  @Test
  void aFullDiskFailsTheWriteAndARetryOfItIsStoredOnce() throws IOException {
    it.append(sentBy(7, 0, 0, batch(0, "kept")));
    it.disk.setFull(true);
    assertThatThrownBy(() -> it.append(sentBy(7, 0, 1, batch(0, "retried"))))
        .hasMessageContaining("No space");
    assertThat(it.valuesFrom(0)).containsExactly("kept");

    it.disk.setFull(false);
    it.append(sentBy(7, 0, 1, batch(0, "retried")));
    it.kill();
    it.open();

    assertThat(it.valuesFrom(0)).containsExactly("kept", "retried");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRetryOfAnyOfTheLastFiveBatchesIsRecognizedAfterARestart(boolean clean) throws IOException {
    it.rollAtBytes(200);
    for (int sequence = 0; sequence < 7; sequence++) {
      it.append(sentBy(7, 0, sequence, batch(0, "x")));
    }
    it.runBackground();
    if (clean) {
      it.log.close();
    }
    it.kill();
    it.open();

    for (int sequence = 2; sequence < 7; sequence++) {
      assertThat(it.append(sentBy(7, 0, sequence, batch(0, "x"))).baseOffset()).isEqualTo(sequence);
    }
    assertThat(it.append(sentBy(7, 0, 1, batch(0, "x"))).error())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(it.log.view().endOffset()).isEqualTo(7);
  }
}
