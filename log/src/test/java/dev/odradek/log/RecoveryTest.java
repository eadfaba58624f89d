package dev.odradek.log;

import static dev.odradek.log.LogFixture.batch;
import static dev.odradek.log.LogFixture.numbers;
import static dev.odradek.log.LogFixture.sentBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.log.segment.FileKind;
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

class RecoveryTest extends LogTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLastSegmentCutAtAnyByteKeepsItsWholeBatchesAndTheirState(boolean zeroFilled)
      throws IOException {
    for (int i = 0; i < 4; i++) {
      it.epoch = i;
      it.append(sentBy(7, 0, i, batch(0, Integer.toString(i))));
    }
    Path file = it.files(FileKind.LOG).get(0);
    byte[] whole = Files.readAllBytes(file);
    int batchBytes = whole.length / 4;

    for (int cut = 0; cut < whole.length - 1; cut++) {
      it.kill();
      byte[] left = Arrays.copyOf(whole, cut);
      Files.write(file, zeroFilled ? Arrays.copyOf(left, whole.length) : left);
      it.open();

      // A batch's last byte is a zero, so filling with zeros can complete it.
      int kept = (zeroFilled ? cut + 1 : cut) / batchBytes;
      assertThat(it.valuesFrom(0)).as("cut at " + cut).isEqualTo(numbers(0, kept));
      assertThat(it.log.latestEpoch()).isEqualTo(kept - 1);
      assertThat(it.append(sentBy(7, 0, kept, batch(0, "next"))).baseOffset()).isEqualTo(kept);
      assertThat(it.valuesFrom(kept)).containsExactly("next");
    }
  }

  @Test
  void segmentsAfterATornOneAreDropped() throws IOException {
    it.rollAtBytes(3 * batch(0, "0").sizeBytes());
    it.appendNumbered(8);
    it.kill();
    flipByte(it.files(FileKind.LOG).get(1), 130);
    it.open();

    assertThat(it.valuesFrom(0)).isEqualTo(numbers(0, 4));
    assertThat(it.files(FileKind.LOG)).hasSize(2);
  }

  @Test
  void afterACleanStopStartUpReadsNoSegmentOrIndex() throws IOException {
    it.rollAtBytes(1000);
    it.appendNumbered(50);
    it.log.close();
    it.disk.takeReads();
    it.open();

    assertThat(it.disk.takeReads())
        .isNotEmpty()
        .noneMatch(file -> file.toString().matches(".*(\\.log|index)"));
    assertThat(it.valuesFrom(0)).isEqualTo(numbers(0, 50));
  }

  @Test
  void afterACrashOnlyWhatLiesPastTheRecoveryPointIsRead() throws IOException {
    it.rollAtBytes(1000);
    it.appendNumbered(50);
    it.runBackground();
    it.kill();
    it.disk.takeReads();
    it.open();

    List<Path> logs = it.files(FileKind.LOG);
    assertThat(it.disk.takeReads()).filteredOn(logs::contains).containsOnly(logs.get(3));
  }

  @Test
  void anyFileButASegmentCanBeLostOrDamagedWithoutAReaderSkippingARecord() throws IOException {
    var random = new Random(SEED);
    it.rollAtBytes(2000);
    it.epoch = 3;
    it.appendNumbered(70);
    it.log.close();
    List<Path> derived =
        it.disk.list(it.path).stream()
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
        it.open();
        for (int offset = 0; offset < 70; offset += 3) {
          String damage = "%s, damage %d, seed %d".formatted(file, kind, SEED);
          assertThat(it.valuesFrom(offset)).as(damage).isEqualTo(numbers(offset, 70));
          assertThat(it.log.view().firstAtOrAfter(offset * 10L, 70).offset())
              .as(damage)
              .isEqualTo(offset);
        }
        assertThat(it.log.epochAt(0)).isEqualTo(3);
        it.kill();
        Files.write(file, intact);
      }
    }
  }

  @Test
  void aRebuiltIndexIsSavedAtTheNextStop() throws IOException {
    it.appendNumbered(500);
    it.log.close();
    Path index = it.files(FileKind.OFFSET_INDEX).get(0);
    flipByte(index, 7);
    it.open();
    assertThat(it.valuesFrom(2)).hasSize(498);
    it.restart();
    it.disk.takeReadBytes();

    assertThat(it.valuesFrom(499)).containsExactly("499");
    assertThat(it.disk.takeReadBytes()).isLessThan(5000);
  }

  @Test
  void damageBelowTheRecoveryPointIsReportedAndNotCut() throws IOException {
    it.rollAtBytes(1000);
    it.appendNumbered(50);
    it.log.close();
    Path first = it.files(FileKind.LOG).get(0);
    long sizeBytes = Files.size(first);
    flipByte(first, 69 + 16); // The second batch's magic.

    it.open();
    assertThatThrownBy(() -> it.valuesFrom(1))
        .hasMessageContaining(first + " is damaged at byte 69");
    assertThat(it.valuesFrom(20)).isEqualTo(numbers(20, 50));

    it.kill();
    Files.delete(it.files(FileKind.SUMMARY).get(0));
    assertThatThrownBy(it::open).hasMessageContaining(first + " is damaged at byte 69");
    assertThat(first).hasSize(sizeBytes);
  }

  @Test
  void aSyncedSegmentThatShrankLosesOnlyWhatIsGoneAndForgetsItsProducers() throws IOException {
    it.append(sentBy(7, 0, 0, batch(0, "a")));
    it.append(sentBy(7, 0, 1, batch(0, "b")));
    it.log.close();
    Path file = it.files(FileKind.LOG).get(0);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
    it.open();
    it.append(sentBy(7, 0, 1, batch(0, "b, longer")));
    it.kill();
    it.open();

    assertThat(it.valuesFrom(0)).containsExactly("a", "b, longer");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dyingAtAnyStepKeepsWhatWasPromised(boolean powerCut, @TempDir Path root) throws IOException {
    boolean finished = false;
    for (int steps = 0; !finished; steps++) {
      try (var dying = new LogFixture(root.resolve("after-" + steps))) {
        dying.rollAtBytes(300);
        dying.appendNumbered(3);
        dying.restart();
        dying.disk.dieAfter(steps);
        try {
          dying.appendNumbered(4);
          dying.runBackground();
          dying.appendNumbered(4);
          dying.log.close();
        } catch (IOException e) {
          assertThat(e).hasMessageContaining("died");
        }
        finished = !dying.disk.isDead();
        long acknowledged = dying.log.view().endOffset();
        dying.kill();
        if (powerCut) {
          dying.disk.cutPower();
        }
        long summarized = FileKind.SUMMARY.offsetsAmong(dying.disk.list(dying.path)).size();
        dying.disk.dieAfter(Long.MAX_VALUE);
        dying.open();

        long end = dying.log.view().endOffset();
        long promised = powerCut && !finished ? Math.max(3, 4 * summarized - 1) : acknowledged;
        assertThat(end).as("after %d steps", steps).isBetween(promised, acknowledged);
        assertThat(dying.valuesFrom(0)).isEqualTo(numbers(0, end));
      }
    }
  }

  private static void flipByte(Path file, int position) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[position] ^= 0x41;
    Files.write(file, bytes);
  }
}
