package dev.odradek.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.log.LogConfig;
import dev.odradek.log.LogDirMove;
import dev.odradek.log.LogResources;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.VerificationGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogDirMoveTest {
  private static final TopicIdPartition NAME =
      new TopicIdPartition(new TopicPartition("orders", 0), new Uuid(1, 1));
  private static final LogConfig CONFIG =
      new LogConfig(300, Long.MAX_VALUE, 0, 1000, 50, Long.MAX_VALUE, Long.MAX_VALUE);

  private final FaultyDisk disk = new FaultyDisk();
  private List<LogDir> dirs;
  private PartitionLog log;

  private void open(Path root) throws IOException {
    dirs =
        List.of(
            new LogDir(disk, Files.createDirectories(root.resolve("a")), false),
            new LogDir(disk, Files.createDirectories(root.resolve("b")), false));
    var logManager =
        new LogManager(
            new LogResources(new OpenFileCache(disk, 10), new ManualClock(), task -> {}), dirs);
    log = logManager.getOrCreate(NAME, logManager.logDirSelector());
    log.advanceHighWatermark(Long.MAX_VALUE);
  }

  private void append() {
    assertThatCode(
            () ->
                log.append(
                    new BatchBuilder(Compression.NONE).add(0, null, new byte[20]).build(),
                    VerificationGuard.UNVERIFIED,
                    0,
                    CONFIG))
        .doesNotThrowAnyException();
  }

  private List<Long> offsets() throws IOException {
    List<Long> offsets = new ArrayList<>();
    log.view().scan(log.view().logStartOffset(), at -> offsets.add(at.load().baseOffset()));
    return offsets;
  }

  private void move() throws IOException {
    new LogDirMove(log, dirs.get(1).newPartitionDir(NAME.partition())).run();
  }

  @Test
  void whatIsWrittenAtAnyPointOfAMoveArrives(@TempDir Path root) throws IOException {
    open(root);
    IntStream.range(0, 10).forEach(i -> append());
    var appendsLeft = new AtomicInteger(60);
    disk.onFsync(
        () -> {
          if (appendsLeft.getAndDecrement() > 0) {
            append();
          }
        });

    move();
    disk.onFsync(() -> {});
    append();
    List<Long> before = offsets();
    log.close();
    open(root);

    assertThat(offsets())
        .isEqualTo(before)
        .isEqualTo(LongStream.range(0, 71 - Math.max(0, appendsLeft.get())).boxed().toList());
    assertThat(root.resolve("a")).isEmptyDirectory();
    log.close();
    assertThat(disk.openFiles()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCrashAtAnyStepOfAMoveLeavesOneWholeLog(boolean losesPower, @TempDir Path root)
      throws IOException {
    boolean hasCrashed = true;
    for (int steps = 0; hasCrashed; steps++) {
      Path directory = root.resolve("try" + steps);
      open(directory);
      IntStream.range(0, 7).forEach(i -> append());
      log.maintenance().deleteRecordsBefore(2);
      log.close();
      open(directory);

      disk.crashAfter(steps);
      hasCrashed = catchThrowable(this::move) != null;
      log.closeWithoutFlush();
      disk.crashAfter(Long.MAX_VALUE);
      if (losesPower) {
        disk.losePower();
      }
      open(directory);

      assertThat(offsets()).as("after %d steps", steps).containsExactly(2L, 3L, 4L, 5L, 6L);
      move();
      assertThat(offsets()).hasSize(5);
      log.close();
    }
  }
}
