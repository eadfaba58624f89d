package dev.odradek.server.simulation;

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
 * A disk in memory, which knows what has been synced. Each process reaches it through its own view.
 */
final class MemoryDisk implements Disk {
  private static final class Content {
    byte[] bytes = {};
    int size;
    byte[] synced = {};

    /** The bytes that were waiting when a sync failed. No later sync takes them along. */
    final BitSet dropped = new BitSet();

    byte[] withoutDropped() {
      byte[] copy = Arrays.copyOf(bytes, size);
      dropped.stream().filter(at -> at < size).forEach(at -> copy[at] = 0);
      return copy;
    }
  }

  private static final class Folder {
    SortedMap<Path, Content> files = new TreeMap<>();
    SortedMap<Path, Content> syncedFiles = new TreeMap<>();
  }

  private final Map<Path, Folder> folders;
  private final BooleanSupplier isDead;
  private final BooleanSupplier syncFails;

  MemoryDisk() {
    this(new LinkedHashMap<>(Map.of(Path.of("/"), new Folder())), () -> false, () -> false);
  }

  private MemoryDisk(Map<Path, Folder> folders, BooleanSupplier isDead, BooleanSupplier syncFails) {
    this.folders = folders;
    this.isDead = isDead;
    this.syncFails = syncFails;
  }

  /** Once the process is over, nothing that it still does reaches the disk. */
  MemoryDisk seenBy(Timeline.Life life, BooleanSupplier syncFails) {
    return new MemoryDisk(folders, () -> life.isOver, syncFails);
  }

  /** As when the kernel needs the memory: what failed syncs gave up reads as zeros from now on. */
  void evictDroppedBytes() {
    for (Folder folder : folders.values()) {
      for (Content file : folder.files.values()) {
        if (!file.dropped.isEmpty()) {
          file.bytes = file.withoutDropped();
          file.dropped.clear();
        }
      }
    }
  }

  /** Names that were not synced are undone. Of what was only appended, any first part may stay. */
  void cutPower(Random random) {
    evictDroppedBytes();
    for (Folder folder : folders.values()) {
      folder.files = new TreeMap<>(random.nextBoolean() ? folder.files : folder.syncedFiles);
      folder.syncedFiles = new TreeMap<>(folder.files);
      for (Content file : folder.files.values()) {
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

  private Folder folder(Path path) throws IOException {
    Folder folder = isDead.getAsBoolean() ? null : folders.get(path);
    if (folder == null) {
      throw new NoSuchFileException(path.toString());
    }
    return folder;
  }

  private Content content(Path file) throws IOException {
    Content content = folder(file.getParent()).files.get(file);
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
        folder(file.getParent()).files.computeIfAbsent(file, absent -> new Content()));
  }

  @Override
  public boolean exists(Path path) {
    return isFolder(path)
        || (isFolder(path.getParent()) && folders.get(path.getParent()).files.containsKey(path));
  }

  @Override
  public boolean isFolder(Path path) {
    return folders.containsKey(path);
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
  public Space space(Path folder) {
    throw new UnsupportedOperationException("Nobody asks");
  }

  @Override
  public List<Path> list(Path path) throws IOException {
    return Stream.concat(
            folder(path).files.keySet().stream(),
            folders.keySet().stream().filter(each -> path.equals(each.getParent())))
        .sorted()
        .toList();
  }

  @Override
  public void makePrivate(Path path) {}

  @Override
  public void createFolder(Path path) throws IOException {
    if (!isFolder(path)) {
      createFolder(path.getParent());
      folder(path.getParent());
      folders.put(path, new Folder());
    }
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    if (isFolder(from)) {
      createFolder(to);
      for (Path entry : list(from)) {
        rename(entry, to.resolve(entry.getFileName()));
      }
    } else {
      folder(to.getParent()).files.put(to, content(from));
    }
    delete(from);
  }

  @Override
  public void delete(Path path) throws IOException {
    if (exists(path)) {
      folder(path.getParent()).files.remove(path);
      folders.remove(path);
    }
  }

  @Override
  public void syncFolder(Path path) throws IOException {
    folder(path).syncedFiles = new TreeMap<>(folder(path).files);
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
    public void sync() throws IOException {
      if (alive().size > content.synced.length && syncFails.getAsBoolean()) {
        content.dropped.set(content.synced.length, content.size);
        throw new SyncFailedException("Input/output error");
      }
      content.synced = content.withoutDropped();
    }

    @Override
    public void close() {}
  }
}
