package dev.odradek.platform;

import java.io.Closeable;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The local disk with faults that a test can inject: a full disk, a failed fsync, a crash of the
 * process and a power loss.
 */
public final class FaultyDisk implements Disk {
  private final Disk real = new LocalDisk();

  /** What a power loss would leave of each file that was written through this disk. */
  private final Map<Path, byte[]> fsyncedContent = new ConcurrentHashMap<>();

  /** Files whose directory has not been fsynced since they were created or renamed. */
  private final Set<Path> namesAwaitingFsync = ConcurrentHashMap.newKeySet();

  /** The bytes that were dirty when an fsync failed, and have not been written since. */
  private final Map<Path, BitSet> droppedBytes = new ConcurrentHashMap<>();

  private final List<Path> reads = new CopyOnWriteArrayList<>();
  private final AtomicLong readBytes = new AtomicLong();
  private final AtomicInteger openFiles = new AtomicInteger();
  private final AtomicLong changesLeft = new AtomicLong(Long.MAX_VALUE);
  private volatile boolean full;
  private volatile String failingSuffix;
  private volatile Runnable onFsync = () -> {};
  private volatile Runnable onWrite = () -> {};

  /** While the disk is full, a write that would grow a file stores half of its bytes and fails. */
  public void setFull(boolean full) {
    this.full = full;
  }

  /**
   * Fails the next fsync of a file with that suffix. As on Linux, the dirty bytes are dropped: they
   * can still be read until {@link #evictDroppedBytes}, and a later fsync succeeds without them.
   */
  public void failNextFsyncOf(String suffix) {
    failingSuffix = suffix;
  }

  /** Simulates eviction from the page cache: the bytes that failed fsyncs dropped read as zeros. */
  public void evictDroppedBytes() throws IOException {
    for (Path file : droppedBytes.keySet()) {
      Files.write(file, withoutDroppedBytes(file));
    }
    droppedBytes.clear();
  }

  private byte[] withoutDroppedBytes(Path file) throws IOException {
    byte[] content = Files.readAllBytes(file);
    droppedBytes.getOrDefault(file, new BitSet()).stream()
        .filter(at -> at < content.length)
        .forEach(at -> content[at] = 0);
    return content;
  }

  /** Allows this many changes and fails all later ones, as if the process had crashed there. */
  public void crashAfter(long changes) {
    changesLeft.set(changes);
  }

  public boolean hasCrashed() {
    return changesLeft.get() < 0;
  }

  public void onWrite(Runnable action) {
    onWrite = action;
  }

  public void onFsync(Runnable action) {
    onFsync = action;
  }

  /** Drops everything that was not fsynced. */
  public void losePower() throws IOException {
    for (Map.Entry<Path, byte[]> file : fsyncedContent.entrySet()) {
      if (namesAwaitingFsync.contains(file.getKey())) {
        Files.deleteIfExists(file.getKey());
      } else if (Files.exists(file.getKey())) {
        Files.write(file.getKey(), file.getValue());
      }
    }
    fsyncedContent.clear();
    droppedBytes.clear();
    namesAwaitingFsync.clear();
  }

  /** Returns the files that were read since the last call. */
  public List<Path> takeReads() {
    List<Path> taken = List.copyOf(reads);
    reads.clear();
    return taken;
  }

  public long takeReadBytes() {
    return readBytes.getAndSet(0);
  }

  public int openFiles() {
    return openFiles.get();
  }

  private void countChange() throws IOException {
    if (changesLeft.decrementAndGet() < 0) {
      throw new IOException("The process has died");
    }
  }

  @Override
  public DiskFile open(Path file) throws IOException {
    return new FaultyFile(file, real.open(file));
  }

  @Override
  public DiskFile openOrCreate(Path file) throws IOException {
    if (!exists(file)) {
      countChange();
      namesAwaitingFsync.add(file);
      fsyncedContent.put(file, new byte[0]);
    }
    return new FaultyFile(file, real.openOrCreate(file));
  }

  @Override
  public boolean exists(Path path) {
    return real.exists(path);
  }

  @Override
  public boolean isDirectory(Path path) {
    return real.isDirectory(path);
  }

  @Override
  public boolean isWritable(Path path) {
    return real.isWritable(path);
  }

  @Override
  public long modifiedMs(Path file) throws IOException {
    return real.modifiedMs(file);
  }

  @Override
  public void setModifiedMs(Path file, long timeMs) throws IOException {
    countChange();
    real.setModifiedMs(file, timeMs);
  }

  @Override
  public Space space(Path directory) throws IOException {
    return real.space(directory);
  }

  @Override
  public long sizeBytes(Path file) throws IOException {
    return real.sizeBytes(file);
  }

  @Override
  public List<Path> list(Path directory) throws IOException {
    return real.list(directory);
  }

  @Override
  public void makePrivate(Path path) throws IOException {
    real.makePrivate(path);
  }

  @Override
  public void createDirectory(Path directory) throws IOException {
    countChange();
    real.createDirectory(directory);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    countChange();
    if (!exists(to)) {
      namesAwaitingFsync.add(to);
    }
    real.rename(from, to);
    namesAwaitingFsync.remove(from);
    BitSet dropped = droppedBytes.remove(from);
    droppedBytes.compute(to, (path, replaced) -> dropped);
    byte[] content = fsyncedContent.remove(from);
    fsyncedContent.compute(to, (path, replaced) -> content);
  }

  @Override
  public void delete(Path path) throws IOException {
    countChange();
    real.delete(path);
    fsyncedContent.remove(path);
    droppedBytes.remove(path);
    namesAwaitingFsync.remove(path);
  }

  @Override
  public void fsyncDirectory(Path directory) throws IOException {
    countChange();
    onFsync.run();
    namesAwaitingFsync.removeIf(file -> file.getParent().equals(directory));
  }

  @Override
  public Closeable tryLock(Path file) throws IOException {
    return real.tryLock(file);
  }

  private final class FaultyFile implements DiskFile {
    private final Path path;
    private final DiskFile file;

    FaultyFile(Path path, DiskFile file) {
      this.path = path;
      this.file = file;
      openFiles.incrementAndGet();
    }

    private void beforeChange() throws IOException {
      countChange();
      if (!fsyncedContent.containsKey(path) && exists(path)) {
        fsyncedContent.put(path, Files.readAllBytes(path));
      }
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
      if (!reads.contains(path)) {
        reads.add(path);
      }
      readBytes.addAndGet(target.remaining());
      file.read(target, position);
    }

    @Override
    public void write(ByteBuffer source, long position) throws IOException {
      beforeChange();
      onWrite.run();
      droppedBytes
          .getOrDefault(path, new BitSet())
          .clear((int) position, (int) position + source.remaining());
      if (full && position + source.remaining() > sizeBytes()) {
        file.write(source.slice(source.position(), source.remaining() / 2), position);
        throw new IOException("No space left on device");
      }
      file.write(source, position);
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
    public void truncate(long sizeBytes) throws IOException {
      beforeChange();
      file.truncate(sizeBytes);
    }

    @Override
    public void fsync() throws IOException {
      countChange();
      if (failingSuffix != null && path.toString().endsWith(failingSuffix)) {
        failingSuffix = null;
        int sizeBytes = (int) sizeBytes();
        int fsyncedBytes =
            fsyncedContent.containsKey(path) ? fsyncedContent.get(path).length : sizeBytes;
        droppedBytes
            .computeIfAbsent(path, first -> new BitSet())
            .set(Math.min(fsyncedBytes, sizeBytes), sizeBytes);
        throw new SyncFailedException("Input/output error");
      }
      onFsync.run();
      if (exists(path)) {
        fsyncedContent.put(path, withoutDroppedBytes(path));
      }
    }

    @Override
    public void close() throws IOException {
      openFiles.decrementAndGet();
      file.close();
    }
  }
}
