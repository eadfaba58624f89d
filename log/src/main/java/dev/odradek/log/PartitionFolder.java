package dev.odradek.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.log.segment.FileKind;
import dev.odradek.log.segment.Segment;
import dev.odradek.log.segment.Workshop;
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
public record PartitionFolder(Disk disk, Path path) {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionFolder.class);
  private static final String ID_PREFIX = "version: 0\ntopic_id: ";

  private Path idFile() {
    return path.resolve("partition.metadata");
  }

  private Path deletionMark() {
    return path.resolve("being-deleted");
  }

  private Path failedSyncMark() {
    return path.resolve("sync-failed");
  }

  Path epochFile() {
    return path.resolve("leader-epoch-checkpoint");
  }

  Path marksFile() {
    return path.resolve("log-marks");
  }

  public Workshop workshop() {
    return new Workshop(disk, path);
  }

  /** Waits for no sync: the id is synced before any of the records are. */
  public void create(Uuid topicId) throws IOException {
    create(idFile(), (ID_PREFIX + topicId).getBytes(UTF_8));
  }

  /** Makes {@code target} with this folder's id, but marked for deletion. */
  void startCopyIn(PartitionFolder target) throws IOException {
    target.create(target.deletionMark(), disk.readAll(idFile()));
  }

  /** Copies all that belongs to the log, but for its batches and their indexes. */
  void copyStateTo(PartitionFolder target) throws IOException {
    for (Path file : disk.list(path)) {
      if (file.equals(epochFile())
          || file.equals(marksFile())
          || FileKind.SUMMARY.isOf(file)
          || FileKind.PRODUCER_SNAPSHOT.isOf(file)) {
        disk.replace(target.path.resolve(file.getFileName()), disk.readAll(file));
      }
    }
  }

  private void create(Path firstFile, byte[] content) throws IOException {
    if (disk.exists(path) && !(disk.isFolder(path) && disk.list(path).isEmpty())) {
      throw new FileAlreadyExistsException(path.toString());
    }
    disk.createFolder(path);
    try (DiskFile file = disk.openOrCreate(firstFile)) {
      file.write(ByteBuffer.wrap(content), 0);
    } catch (IOException e) {
      deleteFiles();
      throw e;
    }
  }

  /** Null if the id never reached the disk, or is damaged. */
  public @Nullable Uuid topicId() throws IOException {
    String text = disk.exists(idFile()) ? new String(disk.readAll(idFile()), UTF_8).strip() : "";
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
                file.equals(idFile())
                    || Stream.of(FileKind.values()).anyMatch(kind -> kind.isOf(file)));
  }

  void syncIdentity() throws IOException {
    sync(idFile());
    syncName();
  }

  void syncAll() throws IOException {
    for (Path file : disk.list(path)) {
      sync(file);
    }
    syncName();
  }

  void sync(Path file) throws IOException {
    try (DiskFile opened = disk.open(file)) {
      opened.sync();
    }
  }

  private void syncName() throws IOException {
    disk.syncFolder(path);
    disk.syncFolder(requireNonNull(path.getParent()));
  }

  /**
   * The kernel may keep showing bytes that it will never write, until the machine restarts. So the
   * mark has to last only until then, and is not synced.
   */
  void markSyncFailed() {
    try {
      disk.openOrCreate(failedSyncMark()).close();
    } catch (IOException e) {
      LOG.error(
          "Could not note in {} that a sync has failed. Restart the machine before the broker, so that it reads what the disk really holds: {}",
          path,
          e.toString());
    }
  }

  /** After a failed sync, writes again what recovery has kept and no summary covers. */
  void rewriteIfSyncFailed(List<Segment> segments) throws IOException {
    if (disk.exists(failedSyncMark())) {
      disk.replace(idFile(), disk.readAll(idFile()));
      for (Segment segment : segments) {
        if (!segment.isSummarized()) {
          segment.rewriteRecords();
        }
      }
      disk.delete(failedSyncMark());
    }
  }

  /** From here on, a restart finishes the deletion. */
  public void markForDeletion() throws IOException {
    disk.rename(idFile(), deletionMark());
  }

  void unmarkForDeletion() throws IOException {
    disk.rename(deletionMark(), idFile());
  }

  public void setAside(String reason) throws IOException {
    Path shelf = newShelf();
    disk.rename(path, shelf.resolve(path.getFileName()));
    LOG.warn(
        "The folder {} {}. It is now in {}, for you to delete.", path.getFileName(), reason, shelf);
  }

  private Path newShelf() throws IOException {
    Path shelf = path.resolveSibling("set-aside").resolve(Uuid.random().toString());
    disk.createFolder(shelf);
    return shelf;
  }

  /** Copies the batches that hold or follow {@code offset} aside, and returns their folder. */
  Path setAsideFrom(long offset, List<Segment> segments) throws IOException {
    Path shelf = newShelf();
    var copy = new PartitionFolder(disk, shelf.resolve(path.getFileName()));
    try {
      disk.createFolder(copy.path);
      for (Segment segment : segments) {
        segment.copyFrom(offset, copy.path);
      }
      copy.syncAll();
      new PartitionFolder(disk, requireNonNull(shelf.getParent())).syncName();
    } catch (IOException e) {
      disk.deleteTree(shelf);
      throw e;
    }
    return copy.path;
  }

  public boolean isMarkedForDeletion() {
    return disk.exists(deletionMark());
  }

  public void deleteFiles() throws IOException {
    for (Path file : disk.list(path)) {
      if (!file.equals(deletionMark())) {
        disk.deleteTree(file);
      }
    }
    disk.delete(deletionMark());
    disk.delete(path);
  }
}
