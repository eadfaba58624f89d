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

/**
 * A partition's directory, and the files in it that belong to no segment: the topic id, the leader
 * epochs, the log marks, and the flags for a pending deletion and a failed fsync.
 */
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

  /**
   * Creates the directory and its topic id file. It does not fsync, which keeps creating many
   * partitions fast: the id is fsynced together with the first records that are.
   */
  public void create(Uuid topicId) throws IOException {
    create(topicIdFile(), (ID_PREFIX + topicId).getBytes(UTF_8));
  }

  /**
   * Creates {@code target} with this directory's topic id, but marked for deletion, so that a
   * restart discards an incomplete copy.
   */
  void startCopyIn(PartitionDir target) throws IOException {
    target.create(target.deletionFlagFile(), disk.readAll(topicIdFile()));
  }

  /** Copies the leader epochs, the log marks, the summaries and the producer snapshots. */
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

  /** Returns the topic id, or null if it never reached the disk or is corrupt. */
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

  void fsyncDirectoryAndParent() throws IOException {
    disk.fsyncDirectory(path);
    disk.fsyncDirectory(requireNonNull(path.getParent()));
  }

  /**
   * Records a failed fsync for the next start. The page cache may keep showing bytes that will
   * never reach the disk, until the machine restarts. The flag has to last only that long, so it is
   * not fsynced.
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

  /**
   * After a failed fsync, rewrites the segments that no summary covers. Recovery may have read
   * their batches from the page cache alone, and writing them again makes those pages dirty.
   */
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

  /** Renames the topic id file. From then on, a restart finishes the deletion. */
  public void markForDeletion() throws IOException {
    disk.rename(topicIdFile(), deletionFlagFile());
  }

  void unmarkForDeletion() throws IOException {
    disk.rename(deletionFlagFile(), topicIdFile());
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
