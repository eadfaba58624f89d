package dev.odradek.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import dev.odradek.protocol.Uuid;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The files in a partition's folder that belong to no one segment. */
public record PartitionFolder(Disk disk, Path path) {
  private static final String ID_PREFIX = "version: 0\ntopic_id: ";

  private Path idFile() {
    return path.resolve("partition.metadata");
  }

  private Path deletionMark() {
    return path.resolve("being-deleted");
  }

  Path epochFile() {
    return path.resolve("leader-epoch-checkpoint");
  }

  /** Waits for no sync: the id is synced before any of the records are. */
  public void create(Uuid topicId) throws IOException {
    if (disk.exists(path)) {
      // Where the file system ignores case, this is another topic's folder.
      throw new FileAlreadyExistsException(path.toString());
    }
    disk.createFolder(path);
    try (DiskFile file = disk.openOrCreate(idFile())) {
      file.write(ByteBuffer.wrap((ID_PREFIX + topicId).getBytes(UTF_8)), 0);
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

  void syncIdentity() throws IOException {
    try (DiskFile file = disk.open(idFile())) {
      file.sync();
    }
    disk.syncFolder(path);
    disk.syncFolder(requireNonNull(path.getParent()));
  }

  /** From here on, a restart finishes the deletion. */
  public void markForDeletion() throws IOException {
    disk.rename(idFile(), deletionMark());
  }

  public boolean isMarkedForDeletion() {
    return disk.exists(deletionMark());
  }

  public void deleteFiles() throws IOException {
    for (Path file : disk.list(path)) {
      if (!file.equals(deletionMark())) {
        disk.delete(file);
      }
    }
    disk.delete(deletionMark());
    disk.delete(path);
  }
}
