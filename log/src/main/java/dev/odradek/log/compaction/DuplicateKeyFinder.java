package dev.odradek.log.compaction;

import dev.odradek.log.LogMaintenance;
import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import dev.odradek.protocol.record.RecordReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the records whose key occurs again later, among any number of records and in little memory.
 * It takes the place of the offset map in Kafka's cleaner.
 *
 * <p>It is an external hash partitioning. Each key's SHA-256 digest selects one of 1,024 buckets,
 * and full blocks of a bucket are written to a scratch file. Equal keys land in the same bucket, in
 * log order. The buckets are then processed one by one, so only a thousandth of the keys is ever in
 * a hash table.
 */
final class DuplicateKeyFinder implements Closeable {
  private static final int BUCKETS = 1024;
  private static final int ENTRY_BYTES = 2 * Long.BYTES + Integer.BYTES;
  private static final int BLOCK_BYTES = 512 * ENTRY_BYTES;

  private static final class Bucket {
    final List<Long> blockPositions = new ArrayList<>(0);
    ByteBuffer buffer = ByteBuffer.allocate(2 * ENTRY_BYTES);
  }

  private final Disk disk;
  private final Path path;
  private final DiskFile scratch;
  private final List<Bucket> buckets = Stream.generate(Bucket::new).limit(BUCKETS).toList();
  private final MessageDigest sha256;
  private long scratchBytes;

  DuplicateKeyFinder(Disk disk, Path path) throws IOException {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
    this.disk = disk;
    this.path = path;
    scratch = disk.openOrCreate(path);
  }

  /**
   * Consumes the key of the reader's current record. Record numbers must increase from call to
   * call.
   */
  void add(RecordReader reader, int recordNumber) throws IOException {
    reader.feedKey(sha256::update);
    // Two keys that shared a digest would lose a record, so 128 bits are kept besides those that
    // select the bucket.
    var digest = ByteBuffer.wrap(sha256.digest());
    Bucket bucket = buckets.get(digest.getChar() % BUCKETS);
    if (bucket.buffer.position() == BLOCK_BYTES) {
      scratch.write(bucket.buffer.flip(), scratchBytes);
      bucket.buffer.clear();
      bucket.blockPositions.add(scratchBytes);
      scratchBytes += BLOCK_BYTES;
    } else if (!bucket.buffer.hasRemaining()) {
      bucket.buffer = ByteBuffer.allocate(2 * bucket.buffer.capacity()).put(bucket.buffer.flip());
    }
    bucket.buffer.putLong(digest.getLong()).putLong(digest.getLong()).putInt(recordNumber);
  }

  /**
   * Sets the bit of every record except the last of each key. It runs {@code check} before each
   * bucket, which may throw to abandon the work.
   */
  void markSuperseded(BitSet superseded, LogMaintenance.Task check) throws IOException {
    var block = ByteBuffer.allocate(BLOCK_BYTES);
    var latest = new KeyDigestTable();
    for (Bucket bucket : buckets) {
      check.run();
      for (long position : bucket.blockPositions) {
        scratch.read(block.clear(), position);
        mark(block.flip(), latest, superseded);
      }
      mark(bucket.buffer.flip(), latest, superseded);
      latest.clear();
    }
  }

  private static void mark(ByteBuffer entries, KeyDigestTable latest, BitSet superseded) {
    while (entries.hasRemaining()) {
      int earlier = latest.put(entries.getLong(), entries.getLong(), entries.getInt());
      if (earlier != KeyDigestTable.NONE) {
        superseded.set(earlier);
      }
    }
  }

  @Override
  public void close() throws IOException {
    scratch.close();
    disk.delete(path);
  }
}
