package dev.odradek.log.segment;

import dev.odradek.log.file.ChecksummedFile;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The content of a segment's {@code .summary} file, which is written only after the segment has
 * been fsynced up to these bounds. It is the segment's recovery point, and lets start-up skip the
 * segment's files. It also holds checksums of the indexes, since Kafka's index formats have none.
 */
public record SegmentSummary(
    SegmentBounds bounds,
    IndexFile.Digest offsetIndex,
    IndexFile.Digest timeIndex,
    IndexFile.Digest txnIndex) {
  private static final short VERSION = 1;
  private static final int MAX_BYTES = 72;

  static @Nullable SegmentSummary read(Disk disk, Path file) throws IOException {
    SegmentSummary stored = ChecksummedFile.read(disk, file, VERSION, SegmentSummary::parse);
    return stored != null && stored.isPlausible() ? stored : null;
  }

  private boolean isPlausible() {
    return bounds.sizeBytes() >= 0
        && bounds.nextOffset() >= 0
        && offsetIndex.entries() >= 0
        && timeIndex.entries() >= 0
        && txnIndex.entries() >= 0;
  }

  private static SegmentSummary parse(ByteBuffer in) {
    return new SegmentSummary(
        new SegmentBounds(in.getInt(), in.getLong(), in.getLong(), in.getLong(), in.getLong()),
        new IndexFile.Digest(in.getInt(), in.getLong()),
        new IndexFile.Digest(in.getInt(), in.getLong()),
        in.hasRemaining()
            ? new IndexFile.Digest(in.getInt(), in.getLong())
            : IndexFile.Digest.EMPTY);
  }

  byte[] toBytes() {
    ByteBuffer out =
        ByteBuffer.allocate(MAX_BYTES)
            .putInt(bounds.sizeBytes())
            .putLong(bounds.nextOffset())
            .putLong(bounds.firstTimestamp())
            .putLong(bounds.maxTimestamp())
            .putLong(bounds.offsetOfMaxTimestamp())
            .putInt(offsetIndex.entries())
            .putLong(offsetIndex.checksum())
            .putInt(timeIndex.entries())
            .putLong(timeIndex.checksum());
    if (txnIndex.entries() > 0) {
      out.putInt(txnIndex.entries()).putLong(txnIndex.checksum());
    }
    return ChecksummedFile.wrap(VERSION, out);
  }
}
