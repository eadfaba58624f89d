package dev.odradek.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.odradek.platform.DiskFile;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReservingDiskTest {
  private static final int TOTAL_BYTES = 4 << 20;
  private static final int RESERVE_BYTES = TOTAL_BYTES / 16;

  @TempDir Path root;
  private final ManualClock clock = new ManualClock();
  private long takenByOthersBytes;
  private long onlyForRootBytes;
  private ReservingDisk disk;

  private long freeBytes() throws IOException {
    try (Stream<Path> files = Files.list(root)) {
      return TOTAL_BYTES
          - takenByOthersBytes
          - files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private long reserveBytes() {
    return root.resolve("reserve").toFile().length();
  }

  private void awaitFullReserve() {
    clock.advance(Duration.ofSeconds(2));
    disk.close(); // Closing waits for the refill, and leaves the files usable.
    assertThat(reserveBytes()).isEqualTo(RESERVE_BYTES);
  }

  @BeforeEach
  void open() throws IOException {
    Files.writeString(root.resolve("meta.properties"), "");
    var small =
        new LocalDisk() {
          @Override
          public Space space(Path directory) throws IOException {
            return new Space(TOTAL_BYTES, Math.max(0, freeBytes() - onlyForRootBytes), freeBytes());
          }
        };
    disk = new ReservingDisk(small, List.of(root), clock);
  }

  @AfterEach
  void close() {
    disk.close();
  }

  @Test
  void recordsAreRejectedBeforeTheDiskIsFullAndAcceptedOnceThereIsRoom() throws IOException {
    takenByOthersBytes = TOTAL_BYTES / 2;
    try (DiskFile segment = disk.openOrCreate(root.resolve("0.log"))) {
      assertThatIOException()
          .isThrownBy(
              () -> {
                while (freeBytes() > 0) {
                  segment.write(ByteBuffer.allocate(10_000), segment.sizeBytes());
                }
              })
          .withMessageContaining("kept for metadata");
      assertThat(freeBytes()).isBetween((long) RESERVE_BYTES, RESERVE_BYTES + 20_000L);

      takenByOthersBytes = 0;
      segment.write(ByteBuffer.allocate(10_000), segment.sizeBytes());
    }
  }

  @Test
  void aStartDoesNotWaitForTheReserve() {
    assertThat(reserveBytes()).isZero();
    awaitFullReserve();
  }

  @Test
  void whatWasFreedCountsThoughOnlyRootCanUseIt() throws IOException {
    awaitFullReserve();
    onlyForRootBytes = TOTAL_BYTES / 4;
    takenByOthersBytes = freeBytes();

    for (int i = 0; i < 20; i++) {
      disk.replace(root.resolve("journal"), new byte[100]);
    }

    assertThat(reserveBytes()).isBetween(RESERVE_BYTES * 3L / 4, RESERVE_BYTES - 100L);
  }

  @Test
  void checkpointsLeaveHalfOfTheReserveToTheMetadata() throws IOException {
    awaitFullReserve();

    for (int i = 0; i < 10; i++) {
      takenByOthersBytes += freeBytes();
      disk.replace(root.resolve(i + ".snapshot"), new byte[100]);
    }
    assertThat(reserveBytes()).isEqualTo(RESERVE_BYTES / 2);

    for (String name : List.of("journal", "log-marks")) {
      takenByOthersBytes += freeBytes();
      disk.replace(root.resolve(name), new byte[100]);
      assertThat(freeBytes()).isPositive();
    }
  }
}
