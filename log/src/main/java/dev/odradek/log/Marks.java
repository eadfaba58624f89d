package dev.odradek.log;

import dev.odradek.log.file.Checksummed;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What a log's records cannot tell about it.
 *
 * @param startOffset below it, DeleteRecords has removed everything
 * @param gapsUntil below it, compaction may have left gaps between segments
 * @param cleanUntil below it, no key occurs twice
 * @param tombstonesDueMs when the first tombstone below {@code cleanUntil} may be removed
 */
public record Marks(long startOffset, long gapsUntil, long cleanUntil, long tombstonesDueMs) {
  public static final long NEVER = Long.MAX_VALUE;
  private static final short VERSION = 1;

  static Marks read(PartitionFolder folder) throws IOException {
    if (!folder.disk().exists(folder.marksFile())) {
      return new Marks(0, 0, 0, NEVER);
    }
    Marks marks =
        Checksummed.read(
            folder.disk(),
            folder.marksFile(),
            VERSION,
            in -> new Marks(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
    if (marks == null) {
      throw new IOException(
          folder.marksFile()
              + " is damaged. Restore it from a copy, or delete it, which can bring back records that were deleted.");
    }
    return marks;
  }

  void write(PartitionFolder folder) throws IOException {
    ByteBuffer content = ByteBuffer.allocate(4 * Long.BYTES);
    content.putLong(startOffset).putLong(gapsUntil).putLong(cleanUntil).putLong(tombstonesDueMs);
    folder.syncIdentity();
    folder.disk().replace(folder.marksFile(), Checksummed.wrap(VERSION, content));
  }

  /** The log has reached this offset, whatever its files now hold. */
  long reachedOffset() {
    return Math.max(startOffset, gapsUntil);
  }

  Marks startingAt(long offset) {
    return new Marks(Math.max(startOffset, offset), gapsUntil, cleanUntil, tombstonesDueMs);
  }

  /** For a log that is about to lose what it has from {@code offset} on. */
  Marks knownUntil(long offset) {
    return new Marks(
        startOffset, Math.min(gapsUntil, offset), Math.min(cleanUntil, offset), tombstonesDueMs);
  }

  public Marks withGapsUntil(long offset) {
    return new Marks(startOffset, Math.max(gapsUntil, offset), cleanUntil, tombstonesDueMs);
  }

  public Marks cleanedUntil(long offset, long nextTombstonesDueMs) {
    return new Marks(startOffset, gapsUntil, offset, nextTombstonesDueMs);
  }
}
