package dev.odradek.platform;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The file system, as the broker sees it. All access to the log directories goes through this
 * interface, so that a test can fill the disk or lose the writes that were not fsynced.
 */
public interface Disk {
  /** Opens an existing file for reading and writing. */
  DiskFile open(Path file) throws IOException;

  /** Opens a file for reading and writing, creating it if it is absent. */
  DiskFile openOrCreate(Path file) throws IOException;

  boolean exists(Path path);

  boolean isDirectory(Path path);

  boolean isWritable(Path path);

  long sizeBytes(Path file) throws IOException;

  /** Returns the file's modification time in milliseconds since 1970. */
  long modifiedMs(Path file) throws IOException;

  void setModifiedMs(Path file, long timeMs) throws IOException;

  /**
   * The size of a file system, and how much of it is unused.
   *
   * @param usableBytes the space that this process may use
   * @param freeBytes all unused space, including the blocks that only root may use
   */
  record Space(long totalBytes, long usableBytes, long freeBytes) {
    public Space(long totalBytes, long usableBytes) {
      this(totalBytes, usableBytes, usableBytes);
    }
  }

  Space space(Path directory) throws IOException;

  /** Returns the directory's entries, sorted by name. */
  List<Path> list(Path directory) throws IOException;

  /** Creates the directory and any missing parents. */
  void createDirectory(Path directory) throws IOException;

  /** Renames atomically, replacing a file at {@code to}. */
  void rename(Path from, Path to) throws IOException;

  /** Deletes a file or an empty directory, if it exists. */
  void delete(Path path) throws IOException;

  /**
   * Makes the creations, renames and deletions in a directory survive a power loss. It fails as
   * {@link DiskFile#fsync} does.
   */
  void fsyncDirectory(Path directory) throws IOException;

  /** Removes all permissions on a file or directory except its owner's. */
  void makePrivate(Path path) throws IOException;

  /** Takes a lock on {@code file}, or returns null if any process, this one included, holds it. */
  @Nullable Closeable tryLock(Path file) throws IOException;

  default void deleteTree(Path path) throws IOException {
    if (isDirectory(path)) {
      for (Path entry : list(path)) {
        deleteTree(entry);
      }
    }
    delete(path);
  }

  /** Reads a small file whole. */
  default byte[] readAll(Path file) throws IOException {
    try (DiskFile opened = open(file)) {
      var bytes = ByteBuffer.allocate(Math.toIntExact(opened.sizeBytes()));
      opened.read(bytes, 0);
      return bytes.array();
    }
  }

  /** Does what {@link #replace} does, and no other user can read the content at any moment. */
  default void replaceSecret(Path file, byte[] content) throws IOException {
    openOrCreate(temporaryFileOf(file)).close();
    makePrivate(temporaryFileOf(file));
    replace(file, content);
  }

  private static Path temporaryFileOf(Path file) {
    return file.resolveSibling(file.getFileName() + ".tmp");
  }

  /**
   * Replaces a small file atomically and durably: a crash leaves either the old content or the new.
   */
  default void replace(Path file, byte[] content) throws IOException {
    Path temporary = temporaryFileOf(file);
    try (DiskFile opened = openOrCreate(temporary)) {
      opened.truncate(0);
      opened.write(ByteBuffer.wrap(content), 0);
      opened.fsync();
    }
    rename(temporary, file);
    fsyncDirectory(requireNonNull(file.toAbsolutePath().getParent()));
  }
}
