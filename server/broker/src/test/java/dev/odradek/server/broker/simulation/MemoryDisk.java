package dev.odradek.server.broker.simulation;

import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A disk in memory, which tracks what has been fsynced. Each process reaches it through its own
 * view.
 */
final class MemoryDisk implements Disk {
  private static final class Content {
    byte[] bytes = {};
    int size;
    byte[] synced = {};

    /** The bytes that were dirty when an fsync failed. No later fsync writes them. */
    final BitSet dropped = new BitSet();

    byte[] withoutDropped() {
      byte[] copy = Arrays.copyOf(bytes, size);
      dropped.stream().filter(at -> at < size).forEach(at -> copy[at] = 0);
      return copy;
    }
  }

  private static final class Directory {
    SortedMap<Path, Content> files = new TreeMap<>();
    SortedMap<Path, Content> syncedFiles = new TreeMap<>();
  }

  private final Map<Path, Directory> directories;
  private final BooleanSupplier isDead;
  private final BooleanSupplier fsyncFails;

  MemoryDisk() {
    this(new LinkedHashMap<>(Map.of(Path.of("/"), new Directory())), () -> false, () -> false);
  }

  private MemoryDisk(
      Map<Path, Directory> directories, BooleanSupplier isDead, BooleanSupplier fsyncFails) {
    this.directories = directories;
    this.isDead = isDead;
    this.fsyncFails = fsyncFails;
  }

  /**
   * Returns a process's view of the disk. Once the process has ended, nothing that it does reaches
   * the disk.
   */
  MemoryDisk seenBy(EventScheduler.Incarnation incarnation, BooleanSupplier fsyncFails) {
    return new MemoryDisk(directories, () -> incarnation.hasEnded, fsyncFails);
  }

  /**
   * Evicts the pages that failed fsyncs dropped, as the kernel does when it needs memory. They read
   * as zeros from then on.
   */
  void evictDroppedBytes() {
    for (Directory directory : directories.values()) {
      for (Content file : directory.files.values()) {
        if (!file.dropped.isEmpty()) {
          file.bytes = file.withoutDropped();
          file.dropped.clear();
        }
      }
    }
  }

  /**
   * Simulates a power cut. Directory entries that were not fsynced may be undone, and of appended
   * bytes that were not fsynced any prefix may remain.
   */
  void cutPower(Random random) {
    evictDroppedBytes();
    for (Directory directory : directories.values()) {
      directory.files =
          new TreeMap<>(random.nextBoolean() ? directory.files : directory.syncedFiles);
      directory.syncedFiles = new TreeMap<>(directory.files);
      for (Content file : directory.files.values()) {
        int kept = file.synced.length;
        boolean hasOnlyGrown =
            file.size >= kept && Arrays.equals(file.bytes, 0, kept, file.synced, 0, kept);
        file.synced =
            hasOnlyGrown
                ? Arrays.copyOf(file.bytes, kept + random.nextInt(file.size - kept + 1))
                : file.synced;
        file.bytes = file.synced.clone();
        file.size = file.bytes.length;
      }
    }
  }

  private Directory directory(Path path) throws IOException {
    Directory directory = isDead.getAsBoolean() ? null : directories.get(path);
    if (directory == null) {
      throw new NoSuchFileException(path.toString());
    }
    return directory;
  }

  private Content content(Path file) throws IOException {
    Content content = directory(file.getParent()).files.get(file);
    if (content == null) {
      throw new NoSuchFileException(file.toString());
    }
    return content;
  }

  @Override
  public DiskFile open(Path file) throws IOException {
    return new OpenFile(content(file));
  }

  @Override
  public DiskFile openOrCreate(Path file) throws IOException {
    return new OpenFile(
        directory(file.getParent()).files.computeIfAbsent(file, absent -> new Content()));
  }

  @Override
  public boolean exists(Path path) {
    return isDirectory(path)
        || (isDirectory(path.getParent())
            && directories.get(path.getParent()).files.containsKey(path));
  }

  @Override
  public boolean isDirectory(Path path) {
    return directories.containsKey(path);
  }

  @Override
  public boolean isWritable(Path path) {
    return exists(path);
  }

  @Override
  public long sizeBytes(Path file) throws IOException {
    return content(file).size;
  }

  @Override
  public long modifiedMs(Path file) {
    throw new UnsupportedOperationException("Every simulated record has a timestamp");
  }

  @Override
  public void setModifiedMs(Path file, long timeMs) {
    throw new UnsupportedOperationException("Every simulated record has a timestamp");
  }

  @Override
  public Space space(Path directory) {
    throw new UnsupportedOperationException("Nobody asks");
  }

  @Override
  public List<Path> list(Path path) throws IOException {
    return Stream.concat(
            directory(path).files.keySet().stream(),
            directories.keySet().stream().filter(each -> path.equals(each.getParent())))
        .sorted()
        .toList();
  }

  @Override
  public void makePrivate(Path path) {}

  @Override
  public void createDirectory(Path path) throws IOException {
    if (!isDirectory(path)) {
      createDirectory(path.getParent());
      directory(path.getParent());
      directories.put(path, new Directory());
    }
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    if (isDirectory(from)) {
      createDirectory(to);
      for (Path entry : list(from)) {
        rename(entry, to.resolve(entry.getFileName()));
      }
    } else {
      directory(to.getParent()).files.put(to, content(from));
    }
    delete(from);
  }

  @Override
  public void delete(Path path) throws IOException {
    if (exists(path)) {
      directory(path.getParent()).files.remove(path);
      directories.remove(path);
    }
  }

  @Override
  public void fsyncDirectory(Path path) throws IOException {
    directory(path).syncedFiles = new TreeMap<>(directory(path).files);
  }

  @Override
  public Closeable tryLock(Path file) {
    return () -> {};
  }

  private final class OpenFile implements DiskFile {
    private final Content content;

    OpenFile(Content content) {
      this.content = content;
    }

    private Content alive() throws IOException {
      if (isDead.getAsBoolean()) {
        throw new ClosedChannelException();
      }
      return content;
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
      if (position + target.remaining() > content.size) {
        throw new EOFException();
      }
      target.put(content.bytes, (int) position, target.remaining());
    }

    @Override
    public void write(ByteBuffer source, long position) throws IOException {
      int end = (int) position + source.remaining();
      if (end > alive().bytes.length) {
        content.bytes = Arrays.copyOf(content.bytes, 2 * end);
      }
      source.get(content.bytes, (int) position, source.remaining());
      content.size = Math.max(content.size, end);
      content.dropped.clear((int) position, end);
    }

    @Override
    public long transferTo(long position, long countBytes, WritableByteChannel target)
        throws IOException {
      return target.write(ByteBuffer.wrap(content.bytes, (int) position, (int) countBytes));
    }

    @Override
    public long sizeBytes() {
      return content.size;
    }

    @Override
    public void truncate(long sizeBytes) throws IOException {
      alive().size = (int) Math.min(content.size, sizeBytes);
    }

    @Override
    public void fsync() throws IOException {
      if (alive().size > content.synced.length && fsyncFails.getAsBoolean()) {
        content.dropped.set(content.synced.length, content.size);
        throw new SyncFailedException("Input/output error");
      }
      content.synced = content.withoutDropped();
    }

    @Override
    public void close() {}
  }
}
