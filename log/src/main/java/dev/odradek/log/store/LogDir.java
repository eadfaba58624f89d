package dev.odradek.log.store;

import dev.odradek.log.PartitionFolder;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.TopicPartition;
import java.io.IOException;
import java.nio.file.Path;

/** One of a broker's data folders, as the logs see it. Any thread may call it. */
public final class LogDir {
  private final Disk disk;
  private final Path path;
  private volatile boolean hasFailed;

  /** A folder that has not failed has been opened and locked. */
  public LogDir(Disk disk, Path path, boolean hasFailed) {
    this.disk = disk;
    this.path = path;
    this.hasFailed = hasFailed;
  }

  public Path path() {
    return path;
  }

  /** A folder that has failed stays so until the broker restarts. */
  public boolean hasFailed() {
    return hasFailed;
  }

  void fail() {
    hasFailed = true;
  }

  /** False once it has been removed, unmounted or made read-only. A full one is still there. */
  boolean isStillThere() {
    return disk.isWritable(path.resolve(DataFolder.IDENTITY_FILE));
  }

  public boolean holds(PartitionFolder folder) {
    return path.equals(folder.path().getParent());
  }

  /**
   * Where a new log of the partition goes. On a disk that ignores case, a topic whose name differs
   * only in case may have the usual folder, and then the name gets a tilde and a number.
   */
  public PartitionFolder folderOf(TopicPartition partition) {
    Path folder = path.resolve(partition.toString());
    for (int number = 1; existsInAnotherCase(folder); number++) {
      folder = path.resolve(partition + "~" + number);
    }
    return new PartitionFolder(disk, folder);
  }

  private boolean existsInAnotherCase(Path folder) {
    try {
      // The names are compared, because on Windows paths are equal in any case.
      return disk.exists(folder)
          && disk.list(path).stream().map(Path::toString).noneMatch(folder.toString()::equals);
    } catch (IOException e) {
      return false; // Making the folder then fails, and reports it.
    }
  }

  PartitionFolder folderAt(Path folder) {
    return new PartitionFolder(disk, folder);
  }

  public Disk.Space space() throws IOException {
    return disk.space(path);
  }
}
