package dev.odradek.log.file;

import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A reference-counted file. It is open while it is pinned, and {@link OpenFileCache} may close it
 * at any other time.
 */
public final class SharedFile {
  private static final Logger LOG = LoggerFactory.getLogger(SharedFile.class);

  private static final int COPY_CHUNK_BYTES = 256 * 1024;

  private final OpenFileCache openFiles;
  private volatile Path path;
  private @Nullable DiskFile handle;
  private int pins;
  private boolean retired;

  SharedFile(OpenFileCache openFiles, Path path) {
    this.openFiles = openFiles;
    this.path = path;
  }

  /** Keeps the file open and readable, even after its deletion, until the pin is closed. */
  public record Pin(SharedFile owner, DiskFile file) implements AutoCloseable {
    /** Pins the same open file once more. The result has to be closed too. */
    public Pin retain() {
      synchronized (owner) {
        owner.pins++;
      }
      return this;
    }

    @Override
    public void close() {
      owner.unpin();
    }
  }

  public Path path() {
    return path;
  }

  public boolean exists() {
    return openFiles.disk().exists(path);
  }

  /** Moves the file, if it exists, to another directory. Its readers are not affected. */
  public synchronized void moveTo(Path directory) throws IOException {
    Path target = directory.resolve(path.getFileName());
    if (exists()) {
      openFiles.disk().rename(path, target);
    }
    path = target;
  }

  /**
   * Extends the file of the same name in {@code directory} to this file's first {@code untilBytes},
   * and returns how many bytes that took.
   */
  public long copyNewBytesTo(Path directory, long untilBytes) throws IOException {
    Disk disk = openFiles.disk();
    Path copy = directory.resolve(path.getFileName());
    long start = disk.exists(copy) ? disk.sizeBytes(copy) : 0;
    try (Pin source = pin()) {
      long countBytes = Math.max(0, Math.min(untilBytes, source.file().sizeBytes()) - start);
      copyTo(copy, start, start, countBytes);
      return countBytes;
    }
  }

  /** Writes a range of this file into {@code target}, which is created if need be. */
  public void copyTo(Path target, long position, long targetPosition, long countBytes)
      throws IOException {
    try (Pin source = pin();
        DiskFile copy = openFiles.disk().openOrCreate(target)) {
      var chunk = ByteBuffer.allocate((int) Math.min(countBytes, COPY_CHUNK_BYTES));
      for (long done = 0; done < countBytes; done += chunk.limit()) {
        chunk.clear().limit((int) Math.min(chunk.capacity(), countBytes - done));
        source.file().read(chunk, position + done);
        copy.write(chunk.flip(), targetPosition + done);
      }
    }
  }

  public Pin pin() throws IOException {
    DiskFile file;
    boolean wasClosed;
    synchronized (this) {
      if (retired) {
        throw new RetiredFileException(path);
      }
      wasClosed = handle == null;
      if (handle == null) {
        handle = openFiles.disk().openOrCreate(path);
      }
      file = handle;
      pins++;
    }
    if (wasClosed) {
      // This is called outside this file's lock, because it takes the locks of other files.
      openFiles.onOpened(this);
    }
    return new Pin(this, file);
  }

  private synchronized void unpin() {
    pins--;
    if (retired) {
      closeIfIdle();
    }
  }

  /**
   * Rejects new pins, because the path may soon name another file, and closes the file once the
   * last pin is closed.
   */
  public void retire() {
    synchronized (this) {
      retired = true;
      closeIfIdle();
    }
    openFiles.remove(this);
  }

  synchronized boolean closeIfIdle() {
    if (pins == 0 && handle != null) {
      try {
        handle.close();
      } catch (IOException e) {
        LOG.warn("Could not close {}: {}", path, e.toString());
      }
      handle = null;
    }
    return handle == null;
  }
}
