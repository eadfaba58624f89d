package dev.odradek.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.log.segment.LogFileType;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks that neither a crash nor a rewrite puts off the removal of records. */
class LogCleanerDelayTest extends LogTestBase {
  @Test
  void anInterruptedPassIsFinishedWhateverTheDirtyRatio(@TempDir Path root) throws IOException {
    var halfDirty = new CleanupPolicy(-1, -1, true, 0.5, 0, Long.MAX_VALUE, 1000);
    for (int steps = 0; ; steps++) {
      try (var other = new LogFixture(root.resolve("run-" + steps))) {
        other.rollAtBytes(300);
        for (int i = 0; i < 20; i++) {
          other.put(i == 8 ? "k0" : "k" + Math.min(i, 9) + "=" + i);
          if (i == 7) {
            other.roll();
            other.compact();
          }
        }
        other.roll();
        other.disk.crashAfter(steps);
        boolean isDone = catchThrowable(() -> other.compact(halfDirty)) == null;
        other.crash();
        other.disk.crashAfter(Long.MAX_VALUE);
        other.open();

        other.compact(halfDirty);
        other.clock.advance(Duration.ofSeconds(1));
        other.compact(halfDirty);
        assertThat(other.records().values()).as("after %d steps", steps).doesNotContain("k0");
        if (isDone) {
          return;
        }
      }
    }
  }

  @Test
  void recordsWithoutTimestampsGetNoYoungerByBeingRewrittenOrMoved(@TempDir Path other)
      throws IOException {
    byte[] key = {1};
    fixture.append(new BatchBuilder(Compression.NONE).add(-1, key, key).add(-1, key, key).build());
    fixture.roll();
    fixture.disk.setModifiedMs(fixture.files(LogFileType.LOG).get(0), 1000);

    fixture.compact();
    new LogDirMove(fixture.log, new PartitionDir(fixture.disk, other.resolve("orders-0"))).run();

    assertThat(fixture.records()).hasSize(1);
    assertThat(fixture.log.view().segments().get(0).latestTimeMs()).isEqualTo(1000);
  }
}
