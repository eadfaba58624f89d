package dev.odradek.log.state;

import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;

import dev.odradek.log.file.Checksummed;
import dev.odradek.platform.Disk;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides whether an idempotent producer's batch is its next one, a retry or a mistake. */
public final class Producers {
  private static final short SNAPSHOT_VERSION = 1;
  private static final int SNAPSHOT_ENTRY_BYTES = 46;

  private final Map<Long, Producer> byId = new HashMap<>();

  /** The batch in the log of which {@code batch} is a retry, if there is one. */
  public Producer.@Nullable Batch originalOf(BatchView batch) {
    Producer producer = byId.get(batch.producerId());
    if (producer != null && producer.epoch() == batch.producerEpoch()) {
      for (Producer.Batch earlier : producer.batches()) {
        if (earlier.lastSequence() == batch.lastSequence()
            && earlier.offsetDelta() == batch.lastOffsetDelta()) {
          return earlier;
        }
      }
    }
    return null;
  }

  /** Why a batch that is no retry cannot be appended at {@code offset}, if there is a reason. */
  public ErrorCode check(BatchView batch, long offset) {
    Producer producer = byId.get(batch.producerId());
    int expectedSequence;
    if (producer == null) {
      // Its state may have expired. But if the log never held a record, an earlier batch was lost.
      expectedSequence = offset == 0 ? 0 : batch.baseSequence();
    } else if (batch.producerEpoch() < producer.epoch()) {
      return INVALID_PRODUCER_EPOCH;
    } else if (batch.producerEpoch() > producer.epoch()) {
      expectedSequence = 0;
    } else {
      expectedSequence = (producer.latest().lastSequence() + 1) & Integer.MAX_VALUE;
    }
    return batch.baseSequence() == expectedSequence ? NONE : OUT_OF_ORDER_SEQUENCE_NUMBER;
  }

  /** Notes a batch that is now in the log. */
  public void record(BatchView batch, long nowMs) {
    if (batch.hasProducerId()) {
      add(batch.producerId(), batch.producerEpoch(), Producer.Batch.of(batch), nowMs);
    }
  }

  private void add(long id, short epoch, Producer.Batch batch, long nowMs) {
    Producer known = byId.get(id);
    byId.put(
        id,
        known == null
            ? new Producer(id, epoch, List.of(batch), nowMs)
            : known.plus(epoch, batch, nowMs));
  }

  public List<Producer> all() {
    return List.copyOf(byId.values());
  }

  public void forgetUnusedSince(long timeMs) {
    byId.values().removeIf(producer -> producer.usedMs() <= timeMs);
  }

  /**
   * Kafka's {@code .snapshot} format. Kafka stores a producer's last batch alone; we repeat the
   * entry for each that we remember, so that every retry is still recognized after a restart.
   */
  public byte[] toSnapshot() {
    int entries = byId.values().stream().mapToInt(producer -> producer.batches().size()).sum();
    ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + entries * SNAPSHOT_ENTRY_BYTES);
    out.putInt(entries);
    for (Producer producer : byId.values()) {
      for (Producer.Batch batch : producer.batches()) {
        out.putLong(producer.id()).putShort(producer.epoch());
        out.putInt(batch.lastSequence()).putLong(batch.lastOffset());
        out.putInt(batch.offsetDelta()).putLong(batch.timestamp());
        out.putInt(-1).putLong(-1); // No coordinator epoch, and no open transaction.
      }
    }
    return Checksummed.wrap(SNAPSHOT_VERSION, out);
  }

  /** Returns null if the file is damaged. */
  public static @Nullable Producers fromSnapshot(Disk disk, Path file) throws IOException {
    ByteBuffer in = Checksummed.read(disk, file, SNAPSHOT_VERSION);
    if (in == null) {
      return null;
    }
    var producers = new Producers();
    for (int entries = in.getInt(); entries > 0; entries--) {
      long id = in.getLong();
      short epoch = in.getShort();
      var batch = new Producer.Batch(in.getInt(), in.getLong(), in.getInt(), in.getLong());
      producers.add(id, epoch, batch, batch.timestamp());
      in.position(in.position() + Integer.BYTES + Long.BYTES);
    }
    return producers;
  }
}
