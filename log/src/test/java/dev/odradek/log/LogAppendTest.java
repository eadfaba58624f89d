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

class LogAppendTest extends LogTestBase {
  @Test
  void aNewPartitionHasNoSegmentUntilItsFirstWrite() throws IOException {
    fixture.restart();

    assertThat(fixture.disk.list(fixture.path))
        .containsExactly(fixture.path.resolve("partition.metadata"));
  }

  @Test
  void aSegmentRollsBeforeItOutgrowsItsSize() throws IOException {
    fixture.rollAtBytes(3 * batch(0, "0").sizeBytes());
    fixture.appendNumbered(7);

    assertThat(fixture.baseOffsets()).containsExactly(0L, 3L, 6L);
  }

  @Test
  void aSegmentRollsByTheAgeOfItsRecordsEvenAcrossARestart() throws IOException {
    fixture.config = LogFixture.config(1 << 20, 25, 0, 1 << 20, 100);
    fixture.appendNumbered(2);
    fixture.restart();
    fixture.appendNumbered(5);

    assertThat(fixture.baseOffsets()).containsExactly(0L, 3L, 6L);
  }

  @Test
  void jitterShortensEachSegmentByItsOwnAmountAndLengthensNone() throws IOException {
    fixture.config = LogFixture.config(1 << 20, 95, 95, 1 << 20, 100);
    // This makes at least 20 segments of 1 to 10 records, which are never all alike.
    fixture.appendNumbered(200);

    List<Long> bases = fixture.baseOffsets();
    assertThat(
            IntStream.range(1, bases.size())
                .mapToObj(i -> bases.get(i) - bases.get(i - 1))
                .distinct())
        .hasSizeGreaterThan(1)
        .allMatch(records -> records <= 10);
  }

  @Test
  void recordsWithoutTimestampsAgeByTheClock() throws IOException {
    fixture.config = LogFixture.config(1 << 20, 1000, 0, 1 << 20, 100);
    fixture.append(batch(-1, "a"));
    fixture.append(batch(-1, "b"));
    fixture.clock.advance(Duration.ofSeconds(2));
    fixture.append(batch(-1, "c"));

    assertThat(fixture.baseOffsets()).containsExactly(0L, 2L);
  }

  @Test
  void aSegmentRollsWhenAnIndexIsFull() throws IOException {
    fixture.config = LogFixture.config(1 << 20, Long.MAX_VALUE, 0, 24, 0);
    fixture.appendNumbered(7);

    assertThat(fixture.baseOffsets()).containsExactly(0L, 3L, 6L);
  }

  @Test
  void aSegmentRollsBeforeAnOffsetOutgrowsItsIndex() throws IOException {
    BatchView sparse = batch(0, "first");
    // This sets a huge last offset delta, as compaction can leave it.
    sparse.buffer().setInt(23, Integer.MAX_VALUE - 1);
    fixture.append(LogFixture.withUpdatedChecksum(sparse));
    fixture.appendNumbered(3);
    fixture.restart();

    assertThat(fixture.baseOffsets()).containsExactly(0L, 1L << 31);
    assertThat(fixture.valuesFrom(Integer.MAX_VALUE))
        .isEqualTo(numbers(Integer.MAX_VALUE, Integer.MAX_VALUE + 3L));
  }

  @Test
  void noFsyncRunsUnderTheAppendLock() throws IOException {
    List<Boolean> heldTheLock = new ArrayList<>();
    fixture.disk.onFsync(() -> heldTheLock.add(Thread.holdsLock(fixture.log)));
    fixture.rollAtBytes(200);
    fixture.appendNumbered(10);
    fixture.runBackground();
    fixture.log.close();

    assertThat(heldTheLock).containsOnly(false);
  }

  @Test
  void aFullDiskFailsTheWriteAndARetryOfItIsStoredOnce() throws IOException {
    fixture.append(sentBy(7, 0, 0, batch(0, "kept")));
    fixture.disk.setFull(true);
    assertThatThrownBy(() -> fixture.append(sentBy(7, 0, 1, batch(0, "retried"))))
        .hasMessageContaining("No space");
    assertThat(fixture.valuesFrom(0)).containsExactly("kept");

    fixture.disk.setFull(false);
    fixture.append(sentBy(7, 0, 1, batch(0, "retried")));
    fixture.crash();
    fixture.open();

    assertThat(fixture.valuesFrom(0)).containsExactly("kept", "retried");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRetryOfAnyOfTheLastFiveBatchesIsRecognizedAfterARestart(boolean clean) throws IOException {
    fixture.rollAtBytes(200);
    for (int sequence = 0; sequence < 7; sequence++) {
      fixture.append(sentBy(7, 0, sequence, batch(0, "x")));
    }
    fixture.runBackground();
    if (clean) {
      fixture.log.close();
    }
    fixture.crash();
    fixture.open();

    for (int sequence = 2; sequence < 7; sequence++) {
      assertThat(fixture.append(sentBy(7, 0, sequence, batch(0, "x"))).baseOffset())
          .isEqualTo(sequence);
    }
    assertThat(fixture.append(sentBy(7, 0, 1, batch(0, "x"))).error())
        .isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(fixture.log.view().logEndOffset()).isEqualTo(7);
  }
}
