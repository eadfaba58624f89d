package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.sentBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.log.segment.LogFileType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogRecoveryTest extends LogTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLastSegmentTornAtAnyByteKeepsItsWholeBatchesAndTheirState(boolean zeroFilled)
      throws IOException {
    for (int i = 0; i < 4; i++) {
      fixture.epoch = i;
      fixture.append(sentBy(7, 0, i, batch(0, Integer.toString(i))));
    }
    Path file = fixture.files(LogFileType.LOG).get(0);
    byte[] whole = Files.readAllBytes(file);
    int batchBytes = whole.length / 4;

    for (int tornAt = 0; tornAt < whole.length - 1; tornAt++) {
      fixture.crash();
      byte[] left = Arrays.copyOf(whole, tornAt);
      Files.write(file, zeroFilled ? Arrays.copyOf(left, whole.length) : left);
      fixture.open();

      // A batch's last byte is a zero, so filling with zeros can complete it.
      int kept = (zeroFilled ? tornAt + 1 : tornAt) / batchBytes;
      assertThat(fixture.valuesFrom(0)).as("torn at " + tornAt).isEqualTo(numbers(0, kept));
      assertThat(fixture.log.latestEpoch()).isEqualTo(kept - 1);
      assertThat(fixture.append(sentBy(7, 0, kept, batch(0, "next"))).baseOffset()).isEqualTo(kept);
      assertThat(fixture.valuesFrom(kept)).containsExactly("next");
    }
  }

  @Test
  void segmentsAfterATornOneAreDropped() throws IOException {
    fixture.rollAtBytes(3 * batch(0, "0").sizeBytes());
    fixture.appendNumbered(8);
    fixture.crash();
    flipByte(fixture.files(LogFileType.LOG).get(1), 130);
    fixture.open();

    assertThat(fixture.valuesFrom(0)).isEqualTo(numbers(0, 4));
    assertThat(fixture.files(LogFileType.LOG)).hasSize(2);
  }

  @Test
  void afterACleanShutdownStartUpReadsNoSegmentOrIndex() throws IOException {
    fixture.rollAtBytes(1000);
    fixture.appendNumbered(50);
    fixture.log.close();
    fixture.disk.takeReads();
    fixture.open();

    assertThat(fixture.disk.takeReads())
        .isNotEmpty()
        .noneMatch(file -> file.toString().matches(".*(\\.log|index)"));
    assertThat(fixture.valuesFrom(0)).isEqualTo(numbers(0, 50));
  }

  @Test
  void afterACrashOnlyWhatLiesPastTheRecoveryPointIsRead() throws IOException {
    fixture.rollAtBytes(1000);
    fixture.appendNumbered(50);
    fixture.runBackground();
    fixture.crash();
    fixture.disk.takeReads();
    fixture.open();

    List<Path> logs = fixture.files(LogFileType.LOG);
    assertThat(fixture.disk.takeReads()).filteredOn(logs::contains).containsOnly(logs.get(3));
  }

  @Test
  void anyFileButASegmentCanBeLostOrCorruptedWithoutAReaderSkippingARecord() throws IOException {
    var random = new Random(SEED);
    fixture.rollAtBytes(2000);
    fixture.epoch = 3;
    fixture.appendNumbered(70);
    fixture.log.close();
    List<Path> derived =
        fixture.disk.list(fixture.path).stream()
            .filter(file -> !file.toString().matches(".*(\\.log|\\.metadata)"))
            .toList();

    for (Path file : derived) {
      byte[] intact = Files.readAllBytes(file);
      for (int kind = 0; kind < 12; kind++) {
        switch (kind) {
          case 0 -> Files.delete(file);
          case 1 -> Files.write(file, new byte[intact.length]);
          case 2 -> Files.write(file, Arrays.copyOf(intact, intact.length / 2));
          default -> flipByte(file, random.nextInt(2, intact.length));
        }
        fixture.open();
        for (int offset = 0; offset < 70; offset += 3) {
          String damage = "%s, damage %d, seed %d".formatted(file, kind, SEED);
          assertThat(fixture.valuesFrom(offset)).as(damage).isEqualTo(numbers(offset, 70));
          assertThat(fixture.log.view().offsetForTimestamp(offset * 10L, 70).offset())
              .as(damage)
              .isEqualTo(offset);
        }
        assertThat(fixture.log.epochForOffset(0)).isEqualTo(3);
        fixture.crash();
        Files.write(file, intact);
      }
    }
  }

  @Test
  void aRebuiltIndexIsSavedAtTheNextShutdown() throws IOException {
    fixture.appendNumbered(500);
    fixture.log.close();
    Path index = fixture.files(LogFileType.OFFSET_INDEX).get(0);
    flipByte(index, 7);
    fixture.open();
    assertThat(fixture.valuesFrom(2)).hasSize(498);
    fixture.restart();
    fixture.disk.takeReadBytes();

    assertThat(fixture.valuesFrom(499)).containsExactly("499");
    assertThat(fixture.disk.takeReadBytes()).isLessThan(5000);
  }

  @Test
  void corruptionBelowTheRecoveryPointIsReportedAndNotTruncated() throws IOException {
    fixture.rollAtBytes(1000);
    fixture.appendNumbered(50);
    fixture.log.close();
    Path first = fixture.files(LogFileType.LOG).get(0);
    long sizeBytes = Files.size(first);
    flipByte(first, 69 + 16); // This is the second batch's magic byte.

    fixture.open();
    assertThatThrownBy(() -> fixture.valuesFrom(1))
        .hasMessageContaining(first + " is damaged at byte 69");
    assertThat(fixture.valuesFrom(20)).isEqualTo(numbers(20, 50));

    fixture.crash();
    Files.delete(fixture.files(LogFileType.SUMMARY).get(0));
    assertThatThrownBy(fixture::open).hasMessageContaining(first + " is damaged at byte 69");
    assertThat(first).hasSize(sizeBytes);
  }

  @Test
  void aFlushedSegmentThatShrankLosesOnlyTheMissingBatchesAndTheirProducerState()
      throws IOException {
    fixture.append(sentBy(7, 0, 0, batch(0, "a")));
    fixture.append(sentBy(7, 0, 1, batch(0, "b")));
    fixture.log.close();
    Path file = fixture.files(LogFileType.LOG).get(0);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
    fixture.open();
    fixture.append(sentBy(7, 0, 1, batch(0, "b, longer")));
    fixture.crash();
    fixture.open();

    assertThat(fixture.valuesFrom(0)).containsExactly("a", "b, longer");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCrashAtAnyStepKeepsWhatWasDurable(boolean losesPower, @TempDir Path root)
      throws IOException {
    boolean finished = false;
    for (int steps = 0; !finished; steps++) {
      try (var crashing = new LogFixture(root.resolve("after-" + steps))) {
        crashing.rollAtBytes(300);
        crashing.appendNumbered(3);
        crashing.restart();
        crashing.disk.crashAfter(steps);
        try {
          crashing.appendNumbered(4);
          crashing.runBackground();
          crashing.appendNumbered(4);
          crashing.log.close();
        } catch (IOException e) {
          assertThat(e).hasMessageContaining("died");
        }
        finished = !crashing.disk.hasCrashed();
        long acknowledged = crashing.log.view().logEndOffset();
        crashing.crash();
        if (losesPower) {
          crashing.disk.losePower();
        }
        long summarized =
            LogFileType.SUMMARY.offsetsAmong(crashing.disk.list(crashing.path)).size();
        crashing.disk.crashAfter(Long.MAX_VALUE);
        crashing.open();

        long end = crashing.log.view().logEndOffset();
        long promised = losesPower && !finished ? Math.max(3, 4 * summarized - 1) : acknowledged;
        assertThat(end).as("after %d steps", steps).isBetween(promised, acknowledged);
        assertThat(crashing.valuesFrom(0)).isEqualTo(numbers(0, end));
      }
    }
  }

  private static void flipByte(Path file, int position) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[position] ^= 0x41;
    Files.write(file, bytes);
  }
}
