package dev.odradek.log.segment;

import dev.odradek.log.file.Checksummed;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A promise that a segment is on disk up to its extent. It is the segment's recovery point, and
 * lets start-up skip the segment's files. Kafka's indexes have no checksum, so it holds theirs.
 */
public record Summary(
    Extent extent, IndexFile.Seal offsets, IndexFile.Seal times, IndexFile.Seal aborts) {
  private static final short VERSION = 1;
  private static final int MAX_BYTES = 72;

  static @Nullable Summary read(Disk disk, Path file) throws IOException {
    Summary stored = Checksummed.read(disk, file, VERSION, Summary::parse);
    return stored != null && stored.isPossible() ? stored : null;
  }

  private boolean isPossible() {
    return extent.sizeBytes() >= 0
        && extent.nextOffset() >= 0
        && offsets.entries() >= 0
        && times.entries() >= 0
        && aborts.entries() >= 0;
  }

  private static Summary parse(ByteBuffer in) {
    return new Summary(
        new Extent(in.getInt(), in.getLong(), in.getLong(), in.getLong(), in.getLong()),
        new IndexFile.Seal(in.getInt(), in.getLong()),
        new IndexFile.Seal(in.getInt(), in.getLong()),
        in.hasRemaining() ? new IndexFile.Seal(in.getInt(), in.getLong()) : IndexFile.Seal.EMPTY);
  }

  byte[] toBytes() {
    ByteBuffer out =
        ByteBuffer.allocate(MAX_BYTES)
            .putInt(extent.sizeBytes())
            .putLong(extent.nextOffset())
            .putLong(extent.firstTimestamp())
            .putLong(extent.maxTimestamp())
            .putLong(extent.offsetOfMaxTimestamp())
            .putInt(offsets.entries())
            .putLong(offsets.checksum())
            .putInt(times.entries())
            .putLong(times.checksum());
    if (aborts.entries() > 0) {
      out.putInt(aborts.entries()).putLong(aborts.checksum());
    }
    return Checksummed.wrap(VERSION, out);
  }
}
