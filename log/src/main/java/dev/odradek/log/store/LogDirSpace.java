package dev.odradek.log.store;

import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskReserve;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps the last of a data folder's disk for everything but records. Any thread may call it. */
final class LogDirSpace {
  private static final long MAX_KEPT_BYTES = 64 << 20;
  private static final long MAX_UNCHECKED_BYTES = 8 << 20;

  final Path logDir;
  final DiskReserve reserve;
  private final Disk disk;

  /** How many bytes of records may be written before the free space is looked at again. */
  private final AtomicLong uncheckedBytes = new AtomicLong();

  LogDirSpace(Disk disk, Path logDir) {
    this.disk = disk;
    this.logDir = logDir;
    reserve = new DiskReserve(disk, logDir);
  }

  /** Returns false if that many more bytes would leave too little. */
  boolean tryReserveForRecords(long bytes) throws IOException {
    if (uncheckedBytes.addAndGet(-bytes) >= 0) {
      return true;
    }
    Disk.Space space = disk.space(logDir);
    long keptBytes = Math.min(MAX_KEPT_BYTES, space.totalBytes() / 16);
    // Some file systems do not know their size.
    long spareBytes =
        space.totalBytes() == 0 ? Long.MAX_VALUE : space.usableBytes() - keptBytes - bytes;
    // Only a part, because other brokers may be writing to the same disk.
    uncheckedBytes.set(Math.min(MAX_UNCHECKED_BYTES, spareBytes / 8));
    return spareBytes >= 0;
  }

  /** Another program may have used the space meanwhile. */
  void invalidateFreeSpace() {
    uncheckedBytes.set(0);
  }
}
