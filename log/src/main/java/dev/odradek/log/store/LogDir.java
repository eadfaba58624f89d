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

  public PartitionFolder folderOf(TopicPartition partition) {
    return new PartitionFolder(disk, path.resolve(partition.toString()));
  }

  public Disk.Space space() throws IOException {
    return disk.space(path);
  }
}
