package dev.odradek.log;

import static java.util.Objects.requireNonNull;

import dev.odradek.log.segment.LogSegment;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@code set-aside} directory of a log directory. It receives records that must not be served
 * but that nobody asked to delete, so that the operator can inspect them. The broker never reads
 * them again.
 */
public final class SetAsideDir {
  private static final Logger LOG = LoggerFactory.getLogger(SetAsideDir.class);

  private SetAsideDir() {}

  /** Moves a whole partition directory. The reason completes a sentence about that directory. */
  public static void move(PartitionDir source, String reason) throws IOException {
    Path name = source.path().getFileName();
    Path parent = newSubdirectoryFor(source);
    source.disk().rename(source.path(), parent.resolve(name));
    LOG.warn("The directory {} {}. It is now in {}, for you to delete.", name, reason, parent);
  }

  /** Durably copies the batches that hold or follow {@code offset}, and returns their directory. */
  static Path copyFrom(PartitionDir source, long offset, List<LogSegment> segments)
      throws IOException {
    Disk disk = source.disk();
    Path parent = newSubdirectoryFor(source);
    var copy = new PartitionDir(disk, parent.resolve(source.path().getFileName()));
    try {
      disk.createDirectory(copy.path());
      for (LogSegment segment : segments) {
        segment.copyFrom(offset, copy.path());
      }
      copy.fsyncAll();
      new PartitionDir(disk, requireNonNull(parent.getParent())).fsyncDirectoryAndParent();
    } catch (IOException e) {
      disk.deleteTree(parent);
      throw e;
    }
    return copy.path();
  }

  /** The name is random, because one partition may be set aside more than once. */
  private static Path newSubdirectoryFor(PartitionDir source) throws IOException {
    Path path = source.path().resolveSibling("set-aside").resolve(Uuid.random().toString());
    source.disk().createDirectory(path);
    return path;
  }
}
