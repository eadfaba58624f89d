package dev.odradek.log;

import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.log.compaction.LogCleaner;
import dev.odradek.log.segment.AbortedTxn;
import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.protocol.record.VerificationGuard;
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
    BatchView batch = fixture.keyedBatch(Compression.NONE, record);
    batch.buffer().setShort(21, 0x10);
    return LogFixture.sentBy(
        producerId, 0, sequences.merge(producerId, 1, Integer::sum) - 1, batch);
  }

  private void write(long producerId, String record) throws IOException {
    assertThat(fixture.append(batchOf(producerId, record)).error()).isEqualTo(NONE);
  }

  private void end(long producerId, boolean commits) throws IOException {
    assertThat(
            fixture
                .log
                .append(
                    new TxnMarker(producerId, (short) 0, commits, 0, false),
                    fixture.epoch,
                    fixture.config)
                .error())
        .isEqualTo(NONE);
    fixture.log.advanceHighWatermark(Long.MAX_VALUE);
  }

  /**
   * Reads as a read_committed consumer does, with each small read's own list of aborted
   * transactions.
   */
  private List<String> committed() throws IOException {
    List<String> records = new ArrayList<>();
    LogView view = fixture.log.view();
    for (long offset = view.logStartOffset(); offset < view.lastStableOffset(); ) {
      LogSlice slice = view.read(offset, view.lastStableOffset(), 200, true);
      List<AbortedTxn> aborts =
          new ArrayList<>(view.abortedTxnsBetween(offset, slice.untilOffset()));
      Set<Long> aborting = new HashSet<>();
      for (BatchView batch : LogFixture.readAndRelease(slice)) {
        for (AbortedTxn abortedTxn : List.copyOf(aborts)) {
          if (abortedTxn.firstOffset() <= batch.lastOffset()
              && aborting.add(abortedTxn.producerId())) {
            aborts.remove(abortedTxn);
          }
        }
        if (batch.isControl()
            && batch.recordCount() > 0
            && !TxnMarker.fromBatch(batch).isCommit()) {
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
    return fixture.batchesFrom(0).stream()
        .filter(batch -> batch.isControl() && batch.recordCount() > 0)
        .count();
  }

  private void compactAfter(Duration wait) throws IOException {
    fixture.clock.advance(wait);
    fixture.roll();
    fixture.compact();
  }

  @Test
  void theLastStableOffsetMovesOnlyOnceTheMarkerIsReplicated() throws IOException {
    write(7, "a=1");
    fixture.log.append(new TxnMarker(7, (short) 0, true, 0, false), fixture.epoch, fixture.config);

    assertThat(fixture.log.view().lastStableOffset()).isZero();
    fixture.log.advanceHighWatermark(2);
    assertThat(fixture.log.view().lastStableOffset()).isEqualTo(2);
  }

  @Test
  void aVerificationGuardIsInvalidOnceTheTransactionHasEndedOrTheLeaderHasChanged()
      throws IOException {
    var verificationGuard =
        new VerificationGuard(fixture.epoch, fixture.log.view().logEndOffset(), false);
    BatchView batch = batchOf(7, "a=1");

    assertThat(
            fixture.log.append(batch, verificationGuard, fixture.epoch + 1, fixture.config).error())
        .isEqualTo(INVALID_TXN_STATE);
    end(7, false);
    assertThat(fixture.log.append(batch, verificationGuard, fixture.epoch, fixture.config).error())
        .isEqualTo(INVALID_TXN_STATE);
  }

  @Test
  void neitherAnOpenNorAnAbortedValueReplacesACommittedOne() throws IOException {
    fixture.put("a=committed");
    write(7, "a=aborted");
    end(7, false);
    fixture.roll();
    write(8, "a=open");
    compactAfter(Duration.ZERO);
    end(8, false);
    compactAfter(Duration.ZERO);

    assertThat(committed()).containsExactly("a=committed");
    assertThat(fixture.records().values()).doesNotContain("a=aborted", "a=open");
  }

  @Test
  void aMarkerIsRemovedDeleteRetentionMsAfterItsRecordsWithNoFurtherWrite() throws IOException {
    write(7, "kept=1");
    fixture.roll();
    end(7, true);
    write(8, "b=1");
    end(8, false);
    fixture.put("last=1");
    fixture.log.expireProducersIdleFor(0);

    compactAfter(Duration.ZERO);
    compactAfter(Duration.ofSeconds(1));
    compactAfter(Duration.ofMillis(999));
    assertThat(markers()).isEqualTo(2);
    compactAfter(Duration.ofMillis(1));

    assertThat(markers()).isEqualTo(1);
    assertThat(fixture.log.view().abortedTxnsBetween(0, 10)).isEmpty();
    assertThat(committed()).containsExactly("kept=1", "last=1");
  }

  @Test
  void aMarkerWithoutRecordsStaysUntilEveryReplicaHasIt() throws IOException {
    end(7, false);
    fixture.put("last=1");

    for (int pass = 0; pass < 3; pass++) {
      fixture.put("k=" + pass);
      fixture.roll();
      fixture.clock.advance(Duration.ofSeconds(5));
      new LogCleaner(
              fixture.log,
              new CleanupPolicy(-1, -1, true, 0, 0, Long.MAX_VALUE, 1000),
              fixture.config,
              0)
          .cleanIfNeeded();
    }

    assertThat(markers()).isEqualTo(1);
  }

  @Test
  void aUserKeyThatLooksLikeAMarkersIsNotReplacedByIt() throws IOException {
    fixture.put("\0\0\0\1=mine");
    write(7, "a=1");
    end(7, true);

    compactAfter(Duration.ZERO);

    assertThat(committed()).containsExactly("\0\0\0\1=mine", "a=1");
    assertThat(markers()).isEqualTo(1);
  }

  @Test
  void aProducerIsKeptWhileItsTransactionIsOpenAndItsMarkerRenewsItsAge() throws IOException {
    write(7, "a=1");
    fixture.clock.advance(Duration.ofHours(1));
    fixture.log.expireProducersIdleFor(1000);
    assertThat(fixture.log.hasOpenTransaction(7, (short) 0)).isTrue();

    end(7, true);
    fixture.restart();
    fixture.log.expireProducersIdleFor(1000);

    assertThat(fixture.log.producers()).hasSize(1);
  }

  @Test
  void truncatingAMarkerOpensItsTransactionAgain() throws IOException {
    write(7, "a=1");
    end(7, false);
    fixture.restart();

    new LogTruncation(fixture.log).truncateTo(1);
    assertThat(fixture.log.view().lastStableOffset()).isZero();
    end(7, true);

    assertThat(committed()).containsExactly("a=1");
  }

  @Test
  void retentionThatOvertakesAnOpenTransactionStillLeavesItsRestHidden() throws IOException {
    write(7, "a=1");
    fixture.roll();
    write(7, "b=1");
    fixture.enforceRetention(-1, 1);
    fixture.restart();
    assertThat(List.of(fixture.log.view().logStartOffset(), fixture.log.view().lastStableOffset()))
        .containsOnly(1L);

    end(7, false);

    assertThat(committed()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMissingOrCorruptTransactionIndexIsRebuilt(boolean isMissing) throws IOException {
    write(7, "a=aborted");
    fixture.roll();
    end(7, false);
    fixture.roll();
    fixture.put("b=1");
    fixture.log.close();
    Path index = fixture.files(LogFileType.TXN_INDEX).get(0);

    if (isMissing) {
      Files.delete(index);
    } else {
      Files.write(index, new byte[34]);
    }
    fixture.open();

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
    fixture.rollAtBytes(200 + random.nextInt(1000));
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
        case 5 -> fixture.runBackground();
        case 6 -> crashDuringMaintenance(random.nextInt(40));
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

  private void crashDuringMaintenance(int changes) throws IOException {
    fixture.disk.crashAfter(changes);
    Throwable failure =
        catchThrowable(
            () -> {
              fixture.runBackground();
              fixture.compact();
            });
    assertThat(failure == null || fixture.disk.hasCrashed()).as("%s", failure).isTrue();
    fixture.crash();
    fixture.disk.crashAfter(Long.MAX_VALUE);
    fixture.open();
  }
}
