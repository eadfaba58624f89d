package dev.odradek.server.lab.fault;

import dev.odradek.platform.DiskFile;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The local file system, with two faults that a test can inject: a full disk, and a power failure.
 * For the second, it tracks how much of each log segment has been flushed.
 */
public final class FaultInjectingDisk extends LocalDisk {
  private final boolean isDurable;
  private final NavigableMap<Path, AtomicLong> flushedBytesBySegment =
      new ConcurrentSkipListMap<>();
  private volatile boolean isFull;

  /** Creates a disk. If it is not durable, a flush is only recorded and no fsync is made. */
  public FaultInjectingDisk(boolean isDurable) {
    this.isDurable = isDurable;
  }

  public boolean isFull() {
    return isFull;
  }

  public void setFull(boolean isFull) {
    this.isFull = isFull;
  }

  /** Truncates every segment to its flushed size, as a power failure could. No file may be open. */
  public void loseUnflushedRecords() throws IOException {
    for (Map.Entry<Path, AtomicLong> segment : flushedBytesBySegment.entrySet()) {
      if (exists(segment.getKey())) {
        try (DiskFile file = super.open(segment.getKey())) {
          file.truncate(segment.getValue().get());
        }
      }
    }
  }

  @Override
  public DiskFile open(Path file) throws IOException {
    return track(file, super.open(file));
  }

  @Override
  public DiskFile openOrCreate(Path file) throws IOException {
    return track(file, super.openOrCreate(file));
  }

  private DiskFile track(Path path, DiskFile file) throws IOException {
    var initialSize = new AtomicLong(file.sizeBytes());
    return new TrackedFile(
        file,
        path.toString().endsWith(".log")
            ? flushedBytesBySegment.computeIfAbsent(path, key -> initialSize)
            : initialSize);
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    super.rename(from, to);
    flushedBytesBySegment.remove(to);
    for (Path moved :
        flushedBytesBySegment.containsKey(from) ? List.of(from) : segmentsBelow(from)) {
      AtomicLong flushedBytes = flushedBytesBySegment.remove(moved);
      if (flushedBytes != null) {
        flushedBytesBySegment.put(to.resolve(from.relativize(moved)), flushedBytes);
      }
    }
  }

  /** The paths below a directory sort right after its own name and a separator. */
  private List<Path> segmentsBelow(Path directory) {
    return flushedBytesBySegment.tailMap(directory.resolve("!")).keySet().stream()
        .takeWhile(path -> path.startsWith(directory))
        .toList();
  }

  @Override
  public void delete(Path path) throws IOException {
    super.delete(path);
    flushedBytesBySegment.remove(path);
  }

  @Override
  public void fsyncDirectory(Path directory) throws IOException {
    if (isDurable) {
      super.fsyncDirectory(directory);
    }
  }

  @Override
  public Space space(Path directory) throws IOException {
    Space space = super.space(directory);
    return isFull ? new Space(space.totalBytes(), 0) : space;
  }

  private final class TrackedFile implements DiskFile {
    private final DiskFile file;
    private final AtomicLong flushedBytes;

    TrackedFile(DiskFile file, AtomicLong flushedBytes) {
      this.file = file;
      this.flushedBytes = flushedBytes;
    }

    @Override
    public void write(ByteBuffer source, long position) throws IOException {
      if (isFull && position + source.remaining() > file.sizeBytes()) {
        throw new IOException("No space left on device");
      }
      file.write(source, position);
    }

    @Override
    public void fsync() throws IOException {
      long sizeBytes = file.sizeBytes();
      if (isDurable) {
        file.fsync();
      }
      flushedBytes.set(sizeBytes);
    }

    @Override
    public void truncate(long sizeBytes) throws IOException {
      file.truncate(sizeBytes);
      flushedBytes.accumulateAndGet(sizeBytes, Math::min);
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
