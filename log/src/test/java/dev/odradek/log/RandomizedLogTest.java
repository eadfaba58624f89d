package dev.odradek.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.protocol.compression.Compression;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs every operation on a log in random order, with crashes, and compares the log with a model of
 * what was written.
 */
class RandomizedLogTest {
  private static final long RETENTION_MS = 20_000;

  private record Written(String key, String text, long timeMs) {}

  private final TreeMap<Long, Written> model = new TreeMap<>();
  private LogFixture fixture;
  private Random random;
  private long endOffset;
  private long startOffset;
  private long deletedUntil;
  private long flushedOffset;

  static LongStream seeds() {
    return LongStream.range(0, 40).map(i -> 1000 * LogTestBase.SEED + i);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void eachKeysLatestRecordStaysUntilItIsDeletable(long seed, @TempDir Path root)
      throws IOException {
    random = new Random(seed);
    fixture = new LogFixture(root);
    fixture.rollAtBytes(300 + random.nextInt(1000));
    for (int step = 0; step < 200; step++) {
      if (random.nextInt(6) == 0) {
        fixture.disk.crashAfter(random.nextInt(40));
      }
      try {
        act();
      } catch (IOException e) {
        assertThat(fixture.disk.hasCrashed()).as(e.toString()).isTrue();
      }
      if (fixture.disk.hasCrashed()) {
        crash();
      }
      fixture.disk.crashAfter(Long.MAX_VALUE);
      check();
    }
    fixture.roll();
    fixture.compact();
    assertThat(fixture.records().keySet().stream().map(offset -> model.get(offset).key()))
        .doesNotHaveDuplicates();
    fixture.close();
  }

  private void act() throws IOException {
    switch (random.nextInt(16)) {
      case 0 -> fixture.roll();
      case 1, 2 -> fixture.compact();
      case 3 -> fixture.enforceRetention(RETENTION_MS, -1);
      case 4 -> fixture.runBackground();
      case 5 -> fixture.clock.advance(Duration.ofMillis(random.nextInt(5000)));
      case 6 -> deleteRecords();
      case 7 -> {
        fixture.restart();
        flushedOffset = endOffset;
      }
      default -> append();
    }
  }

  private void deleteRecords() throws IOException {
    long offset = Math.min(endOffset, startOffset + random.nextInt(5));
    deletedUntil = Math.max(deletedUntil, offset);
    fixture.log.maintenance().deleteRecordsBefore(offset);
    assertThat(fixture.log.view().logStartOffset()).isEqualTo(offset);
  }

  private void append() throws IOException {
    List<Written> batch = new ArrayList<>();
    for (int count = 1 + random.nextInt(4); count > 0; count--) {
      String key = "k" + random.nextInt(25);
      batch.add(
          new Written(
              key,
              random.nextInt(5) == 0 ? key : key + "=" + random.nextInt(),
              fixture.clock.wallMs()));
    }
    Compression compression = random.nextBoolean() ? Compression.NONE : Compression.LZ4;
    fixture.append(
        fixture.keyedBatch(compression, batch.stream().map(Written::text).toArray(String[]::new)));
    batch.forEach(record -> model.put(endOffset++, record));
  }

  private void crash() throws IOException {
    fixture.crash();
    boolean losesPower = random.nextBoolean();
    if (losesPower) {
      fixture.disk.losePower();
    }
    fixture.disk.crashAfter(random.nextInt(8));
    if (catchThrowable(fixture::open) != null) { // The process crashed again during recovery.
      fixture.disk.crashAfter(Long.MAX_VALUE);
      fixture.open();
    }
    if (losesPower) {
      assertThat(fixture.log.view().logEndOffset()).isBetween(flushedOffset, endOffset);
      endOffset = fixture.log.view().logEndOffset();
      model.tailMap(endOffset).clear();
    }
  }

  private void check() throws IOException {
    LogView view = fixture.log.view();
    assertThat(view.logEndOffset()).isEqualTo(endOffset);
    assertThat(view.logStartOffset()).isGreaterThanOrEqualTo(Math.min(deletedUntil, startOffset));
    startOffset = view.logStartOffset();
    SortedMap<Long, String> found = fixture.records();
    found.forEach((offset, text) -> assertThat(text).isEqualTo(model.get(offset).text()));

    Map<String, Long> latest = new HashMap<>();
    model.forEach((offset, record) -> latest.put(record.key(), offset));
    latest.forEach(
        (key, offset) -> {
          Written record = model.get(offset);
          long ageMs = fixture.clock.wallMs() - record.timeMs();
          if (!found.containsKey(offset)) {
            boolean wasDeleted =
                offset < deletedUntil || (offset < startOffset && ageMs > RETENTION_MS);
            assertThat(wasDeleted || (record.text().equals(key) && ageMs >= 1000))
                .as("%s at %d may be gone", record, offset)
                .isTrue();
            assertThat(found.keySet())
                .as("older values of " + key)
                .noneMatch(other -> model.get(other).key().equals(key));
          }
        });
  }
}
