package dev.odradek.log.store;

import dev.odradek.log.PartitionDir;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.TopicPartition;
import java.io.IOException;
import java.nio.file.Path;

/** One of a broker's data folders, as the logs see it. Any thread may call it. */
public final class LogDir {
  private final Disk disk;
  private final Path path;
  private volatile boolean isOffline;

  /** A folder that has not failed has been opened and locked. */
  public LogDir(Disk disk, Path path, boolean isOffline) {
    this.disk = disk;
    this.path = path;
    this.isOffline = isOffline;
  }

  public Path path() {
    return path;
  }

  /** A folder that has failed stays so until the broker restarts. */
  public boolean isOffline() {
    return isOffline;
  }

  void markOffline() {
    isOffline = true;
  }

  /** False once it has been removed, unmounted or made read-only. A full one is still there. */
  boolean isWritable() {
    return disk.isWritable(path.resolve(LockedLogDir.META_PROPERTIES));
  }

  public boolean holds(PartitionDir partitionDir) {
    return path.equals(partitionDir.path().getParent());
  }

  /**
   * Where a new log of the partition goes. On a disk that ignores case, a topic whose name differs
   * only in case may have the usual folder, and then the name gets a tilde and a number.
   */
  public PartitionDir newPartitionDir(TopicPartition partition) {
    Path partitionDir = path.resolve(partition.toString());
    for (int number = 1; existsInAnotherCase(partitionDir); number++) {
      partitionDir = path.resolve(partition + "~" + number);
    }
    return new PartitionDir(disk, partitionDir);
  }

  private boolean existsInAnotherCase(Path partitionDir) {
    try {
      // The names are compared, because on Windows paths are equal in any case.
      return disk.exists(partitionDir)
          && disk.list(path).stream()
              .map(Path::toString)
              .noneMatch(partitionDir.toString()::equals);
    } catch (IOException e) {
      return false; // Making the folder then fails, and reports it.
    }
  }

  PartitionDir partitionDirAt(Path partitionDir) {
    return new PartitionDir(disk, partitionDir);
  }

  public Disk.Space space() throws IOException {
    return disk.space(path);
  }
}
