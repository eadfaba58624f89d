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
 * Drives everything that can happen to a log, in random order, against a list of what was written.
 */
class LifeOfALogTest {
  private static final long RETENTION_MS = 20_000;

  private record Written(String key, String text, long timeMs) {}

  private final TreeMap<Long, Written> model = new TreeMap<>();
  private LogFixture it;
  private Random random;
  private long endOffset;
  private long startOffset;
  private long deletedUntil;
  private long syncedOffset;

  static LongStream seeds() {
    return LongStream.range(0, 40).map(i -> 1000 * LogTestBase.SEED + i);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void eachKeysLatestRecordStaysUntilItMayGo(long seed, @TempDir Path root) throws IOException {
    random = new Random(seed);
    it = new LogFixture(root);
    it.rollAtBytes(300 + random.nextInt(1000));
    for (int step = 0; step < 200; step++) {
      if (random.nextInt(6) == 0) {
        it.disk.dieAfter(random.nextInt(40));
      }
      try {
        act();
      } catch (IOException e) {
        assertThat(it.disk.isDead()).as(e.toString()).isTrue();
      }
      if (it.disk.isDead()) {
        crash();
      }
      it.disk.dieAfter(Long.MAX_VALUE);
      check();
    }
    it.roll();
    it.compact();
    assertThat(it.records().keySet().stream().map(offset -> model.get(offset).key()))
        .doesNotHaveDuplicates();
    it.close();
  }

  private void act() throws IOException {
    switch (random.nextInt(16)) {
      case 0 -> it.roll();
      case 1, 2 -> it.compact();
      case 3 -> it.retain(RETENTION_MS, -1);
      case 4 -> it.runBackground();
      case 5 -> it.clock.advance(Duration.ofMillis(random.nextInt(5000)));
      case 6 -> deleteRecords();
      case 7 -> {
        it.restart();
        syncedOffset = endOffset;
      }
      default -> append();
    }
  }

  private void deleteRecords() throws IOException {
    long offset = Math.min(endOffset, startOffset + random.nextInt(5));
    deletedUntil = Math.max(deletedUntil, offset);
    it.log.upkeep().deleteRecordsBefore(offset);
    assertThat(it.log.view().startOffset()).isEqualTo(offset);
  }

  private void append() throws IOException {
    List<Written> batch = new ArrayList<>();
    for (int count = 1 + random.nextInt(4); count > 0; count--) {
      String key = "k" + random.nextInt(25);
      batch.add(
          new Written(
              key, random.nextInt(5) == 0 ? key : key + "=" + random.nextInt(), it.clock.wallMs()));
    }
    Compression compression = random.nextBoolean() ? Compression.NONE : Compression.LZ4;
    it.append(it.keyed(compression, batch.stream().map(Written::text).toArray(String[]::new)));
    batch.forEach(record -> model.put(endOffset++, record));
  }

  private void crash() throws IOException {
    it.kill();
    boolean cutsPower = random.nextBoolean();
    if (cutsPower) {
      it.disk.cutPower();
    }
    it.disk.dieAfter(random.nextInt(8));
    if (catchThrowable(it::open) != null) { // It died again, while it recovered.
      it.disk.dieAfter(Long.MAX_VALUE);
      it.open();
    }
    if (cutsPower) {
      assertThat(it.log.view().endOffset()).isBetween(syncedOffset, endOffset);
      endOffset = it.log.view().endOffset();
      model.tailMap(endOffset).clear();
    }
  }

  private void check() throws IOException {
    LogView view = it.log.view();
    assertThat(view.endOffset()).isEqualTo(endOffset);
    assertThat(view.startOffset()).isGreaterThanOrEqualTo(Math.min(deletedUntil, startOffset));
    startOffset = view.startOffset();
    SortedMap<Long, String> found = it.records();
    found.forEach((offset, text) -> assertThat(text).isEqualTo(model.get(offset).text()));

    Map<String, Long> latest = new HashMap<>();
    model.forEach((offset, record) -> latest.put(record.key(), offset));
    latest.forEach(
        (key, offset) -> {
          Written record = model.get(offset);
          long ageMs = it.clock.wallMs() - record.timeMs();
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
