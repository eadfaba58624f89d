package dev.odradek.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.log.segment.CleanerStagingDir;
import dev.odradek.log.segment.LogFileType;
import dev.odradek.log.segment.LogSegment;
import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files in a partition's folder that belong to no one segment. */
public record PartitionDir(Disk disk, Path path) {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionDir.class);
  private static final String ID_PREFIX = "version: 0\ntopic_id: ";

  private Path topicIdFile() {
    return path.resolve("partition.metadata");
  }

  private Path deletionFlagFile() {
    return path.resolve("being-deleted");
  }

  private Path fsyncFailedFlagFile() {
    return path.resolve("sync-failed");
  }

  Path leaderEpochFile() {
    return path.resolve("leader-epoch-checkpoint");
  }

  Path marksFile() {
    return path.resolve("log-marks");
  }

  public CleanerStagingDir stagingDir() {
    return new CleanerStagingDir(disk, path);
  }

  /** Waits for no sync: the id is synced before any of the records are. */
  public void create(Uuid topicId) throws IOException {
    create(topicIdFile(), (ID_PREFIX + topicId).getBytes(UTF_8));
  }

  /** Makes {@code target} with this folder's id, but marked for deletion. */
  void startCopyIn(PartitionDir target) throws IOException {
    target.create(target.deletionFlagFile(), disk.readAll(topicIdFile()));
  }

  /** Copies all that belongs to the log, but for its batches and their indexes. */
  void copyStateTo(PartitionDir target) throws IOException {
    for (Path file : disk.list(path)) {
      if (file.equals(leaderEpochFile())
          || file.equals(marksFile())
          || LogFileType.SUMMARY.matches(file)
          || LogFileType.PRODUCER_SNAPSHOT.matches(file)) {
        disk.replace(target.path.resolve(file.getFileName()), disk.readAll(file));
      }
    }
  }

  private void create(Path firstFile, byte[] content) throws IOException {
    if (disk.exists(path) && !(disk.isDirectory(path) && disk.list(path).isEmpty())) {
      throw new FileAlreadyExistsException(path.toString());
    }
    disk.createDirectory(path);
    try (DiskFile file = disk.openOrCreate(firstFile)) {
      file.write(ByteBuffer.wrap(content), 0);
    } catch (IOException e) {
      deleteFiles();
      throw e;
    }
  }

  /** Null if the id never reached the disk, or is damaged. */
  public @Nullable Uuid topicId() throws IOException {
    String text =
        disk.exists(topicIdFile()) ? new String(disk.readAll(topicIdFile()), UTF_8).strip() : "";
    try {
      return Uuid.parse(text.substring(text.lastIndexOf(' ') + 1));
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  public boolean hasLogFiles() throws IOException {
    return disk.list(path).stream()
        .anyMatch(
            file ->
                file.equals(topicIdFile())
                    || Stream.of(LogFileType.values()).anyMatch(kind -> kind.matches(file)));
  }

  void fsyncTopicIdAndDirectory() throws IOException {
    fsync(topicIdFile());
    fsyncDirectoryAndParent();
  }

  void fsyncAll() throws IOException {
    for (Path file : disk.list(path)) {
      fsync(file);
    }
    fsyncDirectoryAndParent();
  }

  void fsync(Path file) throws IOException {
    try (DiskFile opened = disk.open(file)) {
      opened.fsync();
    }
  }

  private void fsyncDirectoryAndParent() throws IOException {
    disk.fsyncDirectory(path);
    disk.fsyncDirectory(requireNonNull(path.getParent()));
  }

  /**
   * The kernel may keep showing bytes that it will never write, until the machine restarts. So the
   * mark has to last only until then, and is not synced.
   */
  void markFsyncFailed() {
    try {
      disk.openOrCreate(fsyncFailedFlagFile()).close();
    } catch (IOException e) {
      LOG.error(
          "Could not note in {} that a sync has failed. Restart the machine before the broker, so that it reads what the disk really holds: {}",
          path,
          e.toString());
    }
  }

  /** After a failed sync, writes again what recovery has kept and no summary covers. */
  void rewriteIfFsyncFailed(List<LogSegment> segments) throws IOException {
    if (disk.exists(fsyncFailedFlagFile())) {
      disk.replace(topicIdFile(), disk.readAll(topicIdFile()));
      for (LogSegment segment : segments) {
        if (!segment.isSummarized()) {
          segment.rewriteLogFile();
        }
      }
      disk.delete(fsyncFailedFlagFile());
    }
  }

  /** From here on, a restart finishes the deletion. */
  public void markForDeletion() throws IOException {
    disk.rename(topicIdFile(), deletionFlagFile());
  }

  void unmarkForDeletion() throws IOException {
    disk.rename(deletionFlagFile(), topicIdFile());
  }

  public void setAside(String reason) throws IOException {
    Path setAsideDir = newSetAsideDir();
    disk.rename(path, setAsideDir.resolve(path.getFileName()));
    LOG.warn(
        "The folder {} {}. It is now in {}, for you to delete.",
        path.getFileName(),
        reason,
        setAsideDir);
  }

  private Path newSetAsideDir() throws IOException {
    Path setAsideDir = path.resolveSibling("set-aside").resolve(Uuid.random().toString());
    disk.createDirectory(setAsideDir);
    return setAsideDir;
  }

  /** Copies the batches that hold or follow {@code offset} aside, and returns their folder. */
  Path setAsideFrom(long offset, List<LogSegment> segments) throws IOException {
    Path setAsideDir = newSetAsideDir();
    var copy = new PartitionDir(disk, setAsideDir.resolve(path.getFileName()));
    try {
      disk.createDirectory(copy.path);
      for (LogSegment segment : segments) {
        segment.copyFrom(offset, copy.path);
      }
      copy.fsyncAll();
      new PartitionDir(disk, requireNonNull(setAsideDir.getParent())).fsyncDirectoryAndParent();
    } catch (IOException e) {
      disk.deleteTree(setAsideDir);
      throw e;
    }
    return copy.path;
  }

  public boolean isMarkedForDeletion() {
    return disk.exists(deletionFlagFile());
  }

  public void deleteFiles() throws IOException {
    for (Path file : disk.list(path)) {
      if (!file.equals(deletionFlagFile())) {
        disk.deleteTree(file);
      }
    }
    disk.delete(deletionFlagFile());
    disk.delete(path);
  }
}
