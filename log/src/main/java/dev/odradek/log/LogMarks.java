package dev.odradek.log;

import dev.odradek.log.file.ChecksummedFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The content of a partition's {@code log-marks} file: the offsets that recovery cannot derive from
 * the batches. Kafka keeps its counterparts in {@code log-start-offset-checkpoint} and {@code
 * cleaner-offset-checkpoint}.
 *
 * @param logStartOffset the offset below which DeleteRecords has removed everything
 * @param gapsUntilOffset the offset up to which compaction may have left gaps between segments, so
 *     that recovery does not take those for lost writes
 * @param firstDirtyOffset the offset below which no key occurs twice
 * @param nextDeleteHorizonMs the earliest time at which a tombstone below {@code firstDirtyOffset}
 *     may be removed
 */
public record LogMarks(
    long logStartOffset, long gapsUntilOffset, long firstDirtyOffset, long nextDeleteHorizonMs) {
  public static final long NEVER = Long.MAX_VALUE;
  static final LogMarks NONE = new LogMarks(0, 0, 0, NEVER);
  private static final short VERSION = 1;

  static LogMarks read(PartitionDir dir) throws IOException {
    if (!dir.disk().exists(dir.marksFile())) {
      return NONE;
    }
    LogMarks marks =
        ChecksummedFile.read(
            dir.disk(),
            dir.marksFile(),
            VERSION,
            in -> new LogMarks(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
    if (marks == null) {
      throw new IOException(
          dir.marksFile()
              + " is damaged. Restore it from a copy, or delete it, which can bring back records that were deleted.");
    }
    return marks;
  }

  void write(PartitionDir dir) throws IOException {
    ByteBuffer content = ByteBuffer.allocate(4 * Long.BYTES);
    content
        .putLong(logStartOffset)
        .putLong(gapsUntilOffset)
        .putLong(firstDirtyOffset)
        .putLong(nextDeleteHorizonMs);
    dir.fsyncTopicIdAndDirectory();
    dir.disk().replace(dir.marksFile(), ChecksummedFile.wrap(VERSION, content));
  }

  /**
   * Returns an offset that the log is known to have reached, whatever its segments hold after a
   * crash.
   */
  long minLogEndOffset() {
    return Math.max(logStartOffset, gapsUntilOffset);
  }

  LogMarks withLogStartOffset(long offset) {
    return new LogMarks(
        Math.max(logStartOffset, offset), gapsUntilOffset, firstDirtyOffset, nextDeleteHorizonMs);
  }

  /** Returns the marks of a log that is about to lose its records from {@code offset} on. */
  LogMarks truncatedTo(long offset) {
    return new LogMarks(
        logStartOffset,
        Math.min(gapsUntilOffset, offset),
        Math.min(firstDirtyOffset, offset),
        nextDeleteHorizonMs);
  }

  public LogMarks withGapsUntil(long offset) {
    return new LogMarks(
        logStartOffset, Math.max(gapsUntilOffset, offset), firstDirtyOffset, nextDeleteHorizonMs);
  }

  public LogMarks cleanedUntil(long offset, long deleteHorizonMs) {
    return new LogMarks(logStartOffset, gapsUntilOffset, offset, deleteHorizonMs);
  }
}
