package dev.odradek.server.api.share;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.log.PartitionLog;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** One batch for a dead-letter topic, with as many of a partition's given-up records as fit. */
final class DeadLetterBatch {
  private static final String HEADER_PREFIX = "__dlq.errors.";
  private static final int MAX_BYTES = 512 << 10;

  /**
   * An upper bound on a record's size without its key, its value and the names of its group and
   * topic.
   */
  private static final int RECORD_BYTES = 400;

  private final SharePartitionKey key;
  private final TopicPartition source;
  private final ShareGroupSettings settings;
  private final int maxBatchBytes;
  private final long nowMs;
  private final BatchBuilder builder = new BatchBuilder(Compression.NONE);
  private final List<StateBatch> covered = new ArrayList<>();
  private long sizeBytes = BatchView.HEADER_BYTES;
  private int count;

  /**
   * The first offset of the current range that is not in the batch, and whether it was left out for
   * want of room.
   */
  private long nextOffset;

  private boolean isFull;

  private DeadLetterBatch(
      SharePartitionKey key,
      TopicPartition source,
      ShareGroupSettings settings,
      int maxBatchBytes,
      long nowMs) {
    this.key = key;
    this.source = source;
    this.settings = settings;
    this.maxBatchBytes = maxBatchBytes;
    this.nowMs = nowMs;
  }

  /**
   * Reads the records from the log, and may decompress them. Offsets that have no record are passed
   * over.
   */
  static DeadLetterBatch of(
      SharePartitionKey key,
      Partition source,
      List<StateBatch> records,
      ShareGroupSettings settings,
      int maxBatchBytes,
      long nowMs) {
    var batch = new DeadLetterBatch(key, source.name(), settings, maxBatchBytes, nowMs);
    try {
      for (int i = 0; i < records.size() && !batch.isFull; i++) {
        batch.addRange(source.log(), records.get(i));
      }
      return batch;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void addRange(PartitionLog log, StateBatch range) throws IOException {
    nextOffset = range.first();
    log.read(
        view -> {
          view.scan(
              nextOffset,
              cursor ->
                  cursor.header().baseOffset() <= range.last()
                      && (cursor.header().isControl() || addRecords(cursor.load(), range)));
          return view;
        });
    long last = isFull ? nextOffset - 1 : range.last();
    if (last >= range.first()) {
      covered.add(new StateBatch(range.first(), last, range.state(), range.deliveryCount()));
    }
  }

  private boolean addRecords(BatchView batch, StateBatch range) {
    try (var records = new RecordReader(batch)) {
      while (!isFull && records.next() && records.offset() <= range.last()) {
        if (records.offset() >= nextOffset) {
          add(records, range.deliveryCount());
        }
      }
    }
    return !isFull;
  }

  private void add(RecordReader record, int deliveryCount) {
    long ownBytes = RECORD_BYTES + 3L * key.groupId().length() + source.topic().length();
    boolean fitsAlone = BatchView.HEADER_BYTES + ownBytes + record.sizeBytes() <= maxBatchBytes;
    boolean isCopied = settings.copiesDeadLetters() && fitsAlone;
    long bytes = ownBytes + (isCopied ? record.sizeBytes() : 0);
    isFull = count > 0 && sizeBytes + bytes > Math.min(MAX_BYTES, maxBatchBytes);
    if (isFull) {
      return;
    }
    String message =
        (deliveryCount >= settings.limits().deliveryCountLimit()
                ? "The record has reached the limit of deliveries."
                : "A consumer rejected the record.")
            + (settings.copiesDeadLetters() && !fitsAlone
                ? " It is too large to be copied here."
                : "");
    builder.add(
        nowMs,
        isCopied ? record.key() : null,
        isCopied ? record.value() : null,
        List.of(
            header("topic", source.topic()),
            header("partition", source.partition()),
            header("offset", record.offset()),
            header("group", key.groupId()),
            header("delivery.count", deliveryCount),
            header("message", message)));
    sizeBytes += bytes;
    count++;
    nextOffset = record.offset() + 1;
  }

  private static BatchBuilder.Header header(String name, Object value) {
    return new BatchBuilder.Header(HEADER_PREFIX + name, UTF_8.encode(value.toString()));
  }

  int count() {
    return count;
  }

  /** Returns the offsets that need nothing more once this batch is written. */
  List<StateBatch> covered() {
    return covered;
  }

  BatchView build() {
    return builder.build();
  }
}
