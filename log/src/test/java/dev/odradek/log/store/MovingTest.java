package dev.odradek.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.log.LogContext;
import dev.odradek.log.LogSettings;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.Relocation;
import dev.odradek.log.file.OpenFiles;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.Clearance;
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

class MovingTest {
  private static final LogName NAME = new LogName(new TopicPartition("orders", 0), new Uuid(1, 1));
  private static final LogSettings SETTINGS =
      new LogSettings(300, Long.MAX_VALUE, 0, 1000, 50, Long.MAX_VALUE, Long.MAX_VALUE);

  private final FaultyDisk disk = new FaultyDisk();
  private List<LogDir> dirs;
  private PartitionLog log;

  private void open(Path root) throws IOException {
    dirs =
        List.of(
            new LogDir(disk, Files.createDirectories(root.resolve("a")), false),
            new LogDir(disk, Files.createDirectories(root.resolve("b")), false));
    var store =
        new LogStore(new LogContext(new OpenFiles(disk, 10), new ManualClock(), task -> {}), dirs);
    log = store.open(NAME, store.dealer());
    log.advanceHighWatermark(Long.MAX_VALUE);
  }

  private void append() {
    assertThatCode(
            () ->
                log.append(
                    new BatchBuilder(Compression.NONE).add(0, null, new byte[20]).build(),
                    Clearance.NOT_ASKED,
                    0,
                    SETTINGS))
        .doesNotThrowAnyException();
  }

  private List<Long> offsets() throws IOException {
    List<Long> offsets = new ArrayList<>();
    log.view().scan(log.view().startOffset(), at -> offsets.add(at.load().baseOffset()));
    return offsets;
  }

  private void move() throws IOException {
    new Relocation(log, dirs.get(1).folderOf(NAME.partition())).run();
  }

  @Test
  void whatIsWrittenAtAnyPointOfAMoveArrives(@TempDir Path root) throws IOException {
    open(root);
    IntStream.range(0, 10).forEach(i -> append());
    var appendsLeft = new AtomicInteger(60);
    disk.onSync(
        () -> {
          if (appendsLeft.getAndDecrement() > 0) {
            append();
          }
        });

    move();
    disk.onSync(() -> {});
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
  void dyingAtAnyStepOfAMoveLeavesOneWholeLog(boolean cutsPower, @TempDir Path root)
      throws IOException {
    boolean hasDied = true;
    for (int steps = 0; hasDied; steps++) {
      Path folder = root.resolve("try" + steps);
      open(folder);
      IntStream.range(0, 7).forEach(i -> append());
      log.upkeep().deleteRecordsBefore(2);
      log.close();
      open(folder);

      disk.dieAfter(steps);
      hasDied = catchThrowable(this::move) != null;
      log.abandon();
      disk.dieAfter(Long.MAX_VALUE);
      if (cutsPower) {
        disk.cutPower();
      }
      open(folder);

      assertThat(offsets()).as("after %d steps", steps).containsExactly(2L, 3L, 4L, 5L, 6L);
      move();
      assertThat(offsets()).hasSize(5);
      log.close();
    }
  }
}
