package dev.odradek.server.lab.fault;

import dev.odradek.platform.DiskFile;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The machine's file system, which can be filled, and knows how much of each segment has been
 * synced.
 */
public final class BreakableDisk extends LocalDisk {
  private final boolean isDurable;
  private final Map<Path, AtomicLong> syncedBytes = new ConcurrentHashMap<>();
  private volatile boolean isFull;

  /** Unless it is durable, a sync is only noted. */
  public BreakableDisk(boolean isDurable) {
    this.isDurable = isDurable;
  }

  public boolean isFull() {
    return isFull;
  }

  public void setFull(boolean isFull) {
    this.isFull = isFull;
  }

  /** Call it while no file is open. */
  public void loseUnsyncedRecords() throws IOException {
    for (Map.Entry<Path, AtomicLong> segment : syncedBytes.entrySet()) {
      if (exists(segment.getKey())) {
        try (DiskFile file = super.open(segment.getKey())) {
          file.truncate(segment.getValue().get());
        }
      }
    }
  }

  @Override
  public DiskFile open(Path file) throws IOException {
    return watch(file, super.open(file));
  }

  @Override
  public DiskFile openOrCreate(Path file) throws IOException {
    return watch(file, super.openOrCreate(file));
  }

  private DiskFile watch(Path path, DiskFile file) throws IOException {
    var found = new AtomicLong(file.sizeBytes());
    return new WatchedFile(
        file,
        path.toString().endsWith(".log") ? syncedBytes.computeIfAbsent(path, key -> found) : found);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    super.rename(from, to);
    syncedBytes.remove(to);
    for (Path moved : List.copyOf(syncedBytes.keySet())) {
      AtomicLong synced = moved.startsWith(from) ? syncedBytes.remove(moved) : null;
      if (synced != null) {
        syncedBytes.put(to.resolve(from.relativize(moved)), synced);
      }
    }
  }

  @Override
  public void delete(Path path) throws IOException {
    super.delete(path);
    syncedBytes.remove(path);
  }

  @Override
  public void syncFolder(Path folder) throws IOException {
    if (isDurable) {
      super.syncFolder(folder);
    }
  }

  @Override
  public Space space(Path folder) throws IOException {
    Space space = super.space(folder);
    return isFull ? new Space(space.totalBytes(), 0) : space;
  }

  private final class WatchedFile implements DiskFile {
    private final DiskFile file;
    private final AtomicLong synced;

    WatchedFile(DiskFile file, AtomicLong synced) {
      this.file = file;
      this.synced = synced;
    }

    @Override
    public void write(ByteBuffer source, long position) throws IOException {
      if (isFull && position + source.remaining() > file.sizeBytes()) {
        throw new IOException("No space left on device");
      }
      file.write(source, position);
    }

    @Override
    public void sync() throws IOException {
      long sizeBytes = file.sizeBytes();
      if (isDurable) {
        file.sync();
      }
      synced.set(sizeBytes);
    }

    @Override
    public void truncate(long sizeBytes) throws IOException {
      file.truncate(sizeBytes);
      synced.accumulateAndGet(sizeBytes, Math::min);
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
      file.read(target, position);
    }

    @Override
    public long transferTo(long position, long countBytes, WritableByteChannel target)
        throws IOException {
      return file.transferTo(position, countBytes, target);
    }

    @Override
    public long sizeBytes() throws IOException {
      return file.sizeBytes();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
