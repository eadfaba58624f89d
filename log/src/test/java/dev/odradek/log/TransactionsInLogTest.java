package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.log.compaction.Compaction;
import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Slice;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.protocol.record.Marker;
import dev.odradek.protocol.record.RecordReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsInLogTest extends LogTestBase {
  private final Map<Long, Integer> sequences = new HashMap<>();

  private BatchView batchOf(long producerId, String record) {
    BatchView batch = it.keyed(Compression.NONE, record);
    batch.buffer().setShort(21, 0x10);
    return LogFixture.sentBy(
        producerId, 0, sequences.merge(producerId, 1, Integer::sum) - 1, batch);
  }

  private void write(long producerId, String record) throws IOException {
    assertThat(it.append(batchOf(producerId, record)).error()).isEqualTo(NONE);
  }

  private void end(long producerId, boolean commits) throws IOException {
    assertThat(
            it.log
                .append(new Marker(producerId, (short) 0, commits, 0, false), it.epoch, it.settings)
                .error())
        .isEqualTo(NONE);
    it.log.advanceHighWatermark(Long.MAX_VALUE);
  }

  /** As a read_committed consumer does it, with each small read's own list of aborts. */
  private List<String> committed() throws IOException {
    List<String> records = new ArrayList<>();
    LogView view = it.log.view();
    for (long offset = view.startOffset(); offset < view.stableOffset(); ) {
      Slice slice = view.read(offset, view.stableOffset(), 200, true);
      List<Abort> aborts = new ArrayList<>(view.abortsBetween(offset, slice.untilOffset()));
      Set<Long> aborting = new HashSet<>();
      for (BatchView batch : LogFixture.take(slice)) {
        for (Abort abort : List.copyOf(aborts)) {
          if (abort.firstOffset() <= batch.lastOffset() && aborting.add(abort.producerId())) {
            aborts.remove(abort);
          }
        }
        if (batch.isControl() && batch.recordCount() > 0 && !Marker.in(batch).commits()) {
          aborting.remove(batch.producerId());
        } else if (!batch.isControl() && !aborting.contains(batch.producerId())) {
          try (var reader = new RecordReader(batch)) {
            while (reader.next()) {
              records.add(
                  new String(reader.key(), UTF_8) + "=" + new String(reader.value(), UTF_8));
            }
          }
        }
        offset = batch.lastOffset() + 1;
      }
    }
    return records;
  }

  private long markers() throws IOException {
    return it.batchesFrom(0).stream()
        .filter(batch -> batch.isControl() && batch.recordCount() > 0)
        .count();
  }

  private void compactAfter(Duration wait) throws IOException {
    it.clock.advance(wait);
    it.roll();
    it.compact();
  }

  @Test
  void theStableOffsetMovesOnlyOnceTheMarkerIsReplicated() throws IOException {
    write(7, "a=1");
    it.log.append(new Marker(7, (short) 0, true, 0, false), it.epoch, it.settings);

    assertThat(it.log.view().stableOffset()).isZero();
    it.log.advanceHighWatermark(2);
    assertThat(it.log.view().stableOffset()).isEqualTo(2);
  }

  @Test
  void aClearanceIsVoidOnceTheTransactionHasEndedOrTheLeaderHasChanged() throws IOException {
    var clearance = new Clearance(it.epoch, it.log.view().endOffset(), false);
    BatchView batch = batchOf(7, "a=1");

    assertThat(it.log.append(batch, clearance, it.epoch + 1, it.settings).error())
        .isEqualTo(INVALID_TXN_STATE);
    end(7, false);
    assertThat(it.log.append(batch, clearance, it.epoch, it.settings).error())
        .isEqualTo(INVALID_TXN_STATE);
  }

  @Test
  void neitherAnOpenNorAnAbortedValueReplacesACommittedOne() throws IOException {
    it.put("a=committed");
    write(7, "a=aborted");
    end(7, false);
    it.roll();
    write(8, "a=open");
    compactAfter(Duration.ZERO);
    end(8, false);
    compactAfter(Duration.ZERO);

    assertThat(committed()).containsExactly("a=committed");
    assertThat(it.records().values()).doesNotContain("a=aborted", "a=open");
  }

  @Test
  void aMarkerOutlastsItsRecordsByTheTombstonesTimeAndThenGoesThoughNothingIsWritten()
      throws IOException {
    write(7, "kept=1");
    it.roll();
    end(7, true);
    write(8, "b=1");
    end(8, false);
    it.put("last=1");
    it.log.forgetProducersIdleFor(0);

    compactAfter(Duration.ZERO);
    compactAfter(Duration.ofSeconds(1));
    compactAfter(Duration.ofMillis(999));
    assertThat(markers()).isEqualTo(2);
    compactAfter(Duration.ofMillis(1));

    assertThat(markers()).isEqualTo(1);
    assertThat(it.log.view().abortsBetween(0, 10)).isEmpty();
    assertThat(committed()).containsExactly("kept=1", "last=1");
  }

  @Test
  void aSpentMarkerStaysUntilEveryReplicaHasIt() throws IOException {
    end(7, false);
    it.put("last=1");

    for (int pass = 0; pass < 3; pass++) {
      it.put("k=" + pass);
      it.roll();
      it.clock.advance(Duration.ofSeconds(5));
      new Compaction(
              it.log, new CleanupPolicy(-1, -1, true, 0, 0, Long.MAX_VALUE, 1000), it.settings, 0)
          .runIfDue();
    }

    assertThat(markers()).isEqualTo(1);
  }

  @Test
  void aUserKeyThatLooksLikeAMarkersIsNotReplacedByIt() throws IOException {
    it.put("\0\0\0\1=mine");
    write(7, "a=1");
    end(7, true);

    compactAfter(Duration.ZERO);

    assertThat(committed()).containsExactly("\0\0\0\1=mine", "a=1");
    assertThat(markers()).isEqualTo(1);
  }

  @Test
  void aProducerIsKeptWhileItsTransactionIsOpenAndItsMarkerRenewsItsAge() throws IOException {
    write(7, "a=1");
    it.clock.advance(Duration.ofHours(1));
    it.log.forgetProducersIdleFor(1000);
    assertThat(it.log.hasOpenTransaction(7, (short) 0)).isTrue();

    end(7, true);
    it.restart();
    it.log.forgetProducersIdleFor(1000);

    assertThat(it.log.producers()).hasSize(1);
  }

  @Test
  void cuttingOffAMarkerOpensItsTransactionAgain() throws IOException {
    write(7, "a=1");
    end(7, false);
    it.restart();

    new Truncation(it.log).cutFrom(1);
    assertThat(it.log.view().stableOffset()).isZero();
    end(7, true);

    assertThat(committed()).containsExactly("a=1");
  }

  @Test
  void retentionThatOvertakesAnOpenTransactionStillLeavesItsRestHidden() throws IOException {
    write(7, "a=1");
    it.roll();
    write(7, "b=1");
    it.retain(-1, 1);
    it.restart();
    assertThat(List.of(it.log.view().startOffset(), it.log.view().stableOffset())).containsOnly(1L);

    end(7, false);

    assertThat(committed()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMissingOrDamagedIndexOfAbortsIsRebuilt(boolean isMissing) throws IOException {
    write(7, "a=aborted");
    it.roll();
    end(7, false);
    it.roll();
    it.put("b=1");
    it.log.close();
    Path index = it.files(FileKind.ABORT_INDEX).get(0);

    if (isMissing) {
      Files.delete(index);
    } else {
      Files.write(index, new byte[34]);
    }
    it.open();

    assertThat(committed()).containsExactly("b=1");
  }

  static LongStream seeds() {
    return LongStream.range(SEED, SEED + 30);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aReaderAlwaysEndsUpWithEachKeysLastCommittedValue(long seed) throws IOException {
    var random = new Random(seed);
    Map<Long, List<Integer>> open = new HashMap<>();
    SortedSet<Integer> expected = new TreeSet<>();
    it.rollAtBytes(200 + random.nextInt(1000));
    for (int number = 0; number < 200; number++) {
      long producer = random.nextInt(3);
      switch (random.nextInt(12)) {
        case 0, 1, 2, 3 -> {
          boolean commits = random.nextBoolean();
          end(producer, commits);
          List<Integer> ended = requireNonNullElse(open.remove(producer), List.of());
          expected.addAll(commits ? ended : List.of());
        }
        case 4 -> compactAfter(Duration.ofMillis(600));
        case 5 -> it.runBackground();
        case 6 -> crashDuringUpkeep(random.nextInt(40));
        default -> {
          write(producer, number % 7 + "=" + number);
          open.computeIfAbsent(producer, id -> new ArrayList<>()).add(number);
        }
      }
      assertThat(committed())
          .allMatch(record -> expected.contains(Integer.valueOf(record.substring(2))));
    }
    for (long producer : open.keySet()) {
      end(producer, false);
    }

    BinaryOperator<String> later = (first, second) -> second;
    assertThat(
            committed().stream()
                .collect(toMap(record -> record.charAt(0), record -> record, later)))
        .isEqualTo(
            expected.stream()
                .map(number -> number % 7 + "=" + number)
                .collect(toMap(record -> record.charAt(0), record -> record, later)));
  }

  private void crashDuringUpkeep(int changes) throws IOException {
    it.disk.dieAfter(changes);
    Throwable failure =
        catchThrowable(
            () -> {
              it.runBackground();
              it.compact();
            });
    assertThat(failure == null || it.disk.isDead()).as("%s", failure).isTrue();
    it.kill();
    it.disk.dieAfter(Long.MAX_VALUE);
    it.open();
  }
}
