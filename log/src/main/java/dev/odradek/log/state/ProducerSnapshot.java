package dev.odradek.log.state;

import dev.odradek.log.file.Checksummed;
import dev.odradek.platform.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's {@code .snapshot} format. Kafka stores a producer's last batch alone; we repeat the entry
 * for each that we remember, so that every retry is still recognized after a restart.
 */
public final class ProducerSnapshot {
  private static final short VERSION = 1;
  private static final int ENTRY_BYTES = 46;

  private ProducerSnapshot() {}

  public static byte[] of(Producers producers) {
    List<Producer> all = producers.all();
    int entries = all.stream().mapToInt(producer -> batchesOf(producer).size()).sum();
    ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + entries * ENTRY_BYTES).putInt(entries);
    for (Producer producer : all) {
      for (Producer.Batch batch : batchesOf(producer)) {
        out.putLong(producer.id()).putShort(producer.epoch());
        out.putInt(batch.lastSequence()).putLong(batch.lastOffset()).putInt(batch.offsetDelta());
        // The last one gives the producer its age, which a marker may have renewed.
        out.putLong(batch.equals(producer.latest()) ? producer.timestamp() : batch.timestamp());
        out.putInt(producer.transactions().coordinatorEpoch())
            .putLong(producer.transactions().openFromOffset());
      }
    }
    return Checksummed.wrap(VERSION, out);
  }

  private static List<Producer.Batch> batchesOf(Producer producer) {
    return producer.batches().isEmpty() ? List.of(producer.latest()) : producer.batches();
  }

  /** Returns null if the file is damaged. */
  public static @Nullable Producers read(Disk disk, Path file) throws IOException {
    return Checksummed.read(disk, file, VERSION, ProducerSnapshot::parse);
  }

  private static Producers parse(ByteBuffer in) {
    Map<Long, Producer> byId = new HashMap<>();
    for (int entries = in.getInt(); entries > 0; entries--) {
      long id = in.getLong();
      short epoch = in.getShort();
      var batch = new Producer.Batch(in.getInt(), in.getLong(), in.getInt(), in.getLong());
      int coordinatorEpoch = in.getInt();
      var transactions = new Producer.Transactions(in.getLong(), -1, coordinatorEpoch);
      byId.put(
          id,
          byId.getOrDefault(id, Producer.unknown(id))
              .plus(epoch, batch, batch.lastOffset() >= 0, transactions, batch.timestamp()));
    }
    return new Producers(byId.values());
  }
}
