package dev.odradek.log.state;

import dev.odradek.log.file.ChecksummedFile;
import dev.odradek.platform.Disk;
import dev.odradek.platform.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes producer state in Kafka's {@code .snapshot} format, with two extensions. Kafka
 * stores only a producer's last batch, while here the entry is repeated for each retained batch, so
 * that every duplicate is still detected after a restart. And {@link EvictedProducers}, if there
 * are any, follows the last entry.
 */
public final class ProducerSnapshot {
  private static final short VERSION = 1;
  private static final int ENTRY_BYTES = 46;
  private static final int ENTRIES_PER_READ = 1024;

  private ProducerSnapshot() {}

  public static byte[] of(ProducerStateManager producers) {
    List<ProducerStateEntry> all = producers.all();
    int entries = all.stream().mapToInt(producer -> batchesOf(producer).size()).sum();
    // This is read second, so that a producer that is evicted meanwhile is in one of the two.
    EvictedProducers evicted = producers.evicted();
    int tailBytes = evicted.isEmpty() ? 0 : EvictedProducers.SIZE_BYTES;
    ByteBuffer out =
        ByteBuffer.allocate(Integer.BYTES + entries * ENTRY_BYTES + tailBytes).putInt(entries);
    for (ProducerStateEntry producer : all) {
      for (ProducerStateEntry.BatchMetadata batch : batchesOf(producer)) {
        out.putLong(producer.id()).putShort(producer.epoch());
        out.putInt(batch.lastSequence()).putLong(batch.lastOffset()).putInt(batch.offsetDelta());
        // The last entry's timestamp gives the producer its age, which a marker may have renewed.
        out.putLong(batch.equals(producer.lastBatch()) ? producer.timestamp() : batch.timestamp());
        out.putInt(producer.txn().coordinatorEpoch())
            .putLong(producer.txn().currentTxnFirstOffset());
      }
    }
    if (!evicted.isEmpty()) {
      evicted.writeTo(out);
    }
    return ChecksummedFile.wrap(VERSION, out);
  }

  private static List<ProducerStateEntry.BatchMetadata> batchesOf(ProducerStateEntry producer) {
    return producer.batches().isEmpty() ? List.of(producer.lastBatch()) : producer.batches();
  }

  /**
   * Returns the state in a snapshot, or null if the file is missing or corrupt. It reads in chunks
   * and evicts as it goes, because the file may have been written with a larger heap. The caller
   * has to release the result.
   */
  public static @Nullable ProducerStateManager read(Disk disk, Path path, ProducerBudget budget)
      throws IOException {
    if (!disk.exists(path)) {
      return null;
    }
    ProducerStateManager producers = new ProducerStateManager().chargeTo(budget);
    boolean isValid = false;
    try (DiskFile file = disk.open(path)) {
      isValid = ChecksummedFile.isValid(file, VERSION) && parse(file, producers);
      return isValid ? producers : null;
    } finally {
      if (!isValid) {
        producers.release();
      }
    }
  }

  private static boolean parse(DiskFile file, ProducerStateManager producers) throws IOException {
    long sizeBytes = file.sizeBytes();
    long position = ChecksummedFile.HEADER_BYTES + Integer.BYTES;
    if (sizeBytes < position) {
      return false;
    }
    long entries = bytesAt(file, ChecksummedFile.HEADER_BYTES, Integer.BYTES).getInt();
    long end = position + entries * ENTRY_BYTES;
    if (entries < 0 || end > sizeBytes) {
      return false;
    }
    while (position < end) {
      int count = (int) Math.min(end - position, ENTRIES_PER_READ * ENTRY_BYTES);
      for (ByteBuffer in = bytesAt(file, position, count); in.hasRemaining(); ) {
        parseEntry(in, producers);
      }
      position += count;
    }
    if (sizeBytes - end >= EvictedProducers.SIZE_BYTES) {
      producers.restore(EvictedProducers.readFrom(bytesAt(file, end, EvictedProducers.SIZE_BYTES)));
    }
    return true;
  }

  private static ByteBuffer bytesAt(DiskFile file, long position, int count) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(count);
    file.read(bytes, position);
    return bytes.flip();
  }

  private static void parseEntry(ByteBuffer in, ProducerStateManager producers) {
    ProducerStateEntry before = producers.find(in.getLong());
    short epoch = in.getShort();
    var batch =
        new ProducerStateEntry.BatchMetadata(in.getInt(), in.getLong(), in.getInt(), in.getLong());
    int coordinatorEpoch = in.getInt();
    var txn = new ProducerStateEntry.TxnMetadata(in.getLong(), -1, coordinatorEpoch);
    producers.restore(before.plus(epoch, batch, batch.lastOffset() >= 0, txn, batch.timestamp()));
  }
}
