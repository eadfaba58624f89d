package dev.odradek.server.jsonl;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Collects records into batches for any number of partitions, in bounded memory. Each partition's
 * batches reach the target in order.
 *
 * @param <P> what stands for a partition
 */
public final class RecordBatcher<P> {
  private static final long MAX_OPEN_BYTES = 4 << 20;

  private static final class OpenBatch {
    final BatchBuilder builder = new BatchBuilder(Compression.NONE);
    long sizeBytes = BatchView.HEADER_BYTES;
  }

  private final BiConsumer<P, BatchView> target;
  private final long nowMs;
  private final Map<P, OpenBatch> open = new LinkedHashMap<>();
  private long addedBytes;

  /** Creates a batcher that gives {@code nowMs} to the records that have no timestamp. */
  public RecordBatcher(long nowMs, BiConsumer<P, BatchView> target) {
    this.nowMs = nowMs;
    this.target = target;
  }

  /** Adds a record. One that is larger than {@code batchBytes} gets a batch of its own. */
  public void add(P partition, RecordLine line, int batchBytes) {
    long sizeBytes = line.maxSizeBytes();
    OpenBatch batch = open.get(partition);
    if (batch == null || batch.sizeBytes + sizeBytes > batchBytes) {
      if (batch != null) {
        target.accept(partition, batch.builder.build());
      }
      batch = new OpenBatch();
      open.put(partition, batch);
    }
    line.addTo(batch.builder, nowMs);
    batch.sizeBytes += sizeBytes;
    addedBytes += sizeBytes;
    if (addedBytes > MAX_OPEN_BYTES) {
      flush();
    }
  }

  /** Passes all open batches to the target. */
  public void flush() {
    open.forEach((partition, batch) -> target.accept(partition, batch.builder.build()));
    open.clear();
    addedBytes = 0;
  }
}
