package dev.odradek.server;

import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.CoordinatorLog;
import dev.odradek.coordinator.record.StoredRecord;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A coordinator's log, kept in a partition that this broker leads. */
record ReplicatedLog(Partition partition, int leaderEpoch, long commitTimeoutMs, Clock clock)
    implements CoordinatorLog {
  static Opener opener(ReplicaManager replicas, long commitTimeoutMs, Clock clock) {
    return (name, leaderEpoch) -> {
      Partition partition = replicas.find(name);
      return partition == null
          ? null
          : new ReplicatedLog(partition, leaderEpoch, commitTimeoutMs, clock);
    };
  }

  @Override
  public void replay(BiConsumer<byte[], byte @Nullable []> target) throws IOException {
    var nextOffset = new AtomicLong(); // Where to go on, should compaction replace a segment.
    partition
        .log()
        .read(
            view -> {
              view.scan(
                  Math.max(nextOffset.get(), view.startOffset()),
                  cursor -> {
                    replay(cursor.load(), target);
                    nextOffset.set(cursor.header().lastOffset() + 1);
                    return true;
                  });
              return view;
            });
  }

  private static void replay(BatchView batch, BiConsumer<byte[], byte @Nullable []> target) {
    try (var records = new RecordReader(batch)) {
      while (!batch.isControl() && records.next()) {
        target.accept(requireNonNull(records.key()), records.value());
      }
    }
  }

  @Override
  public ErrorCode append(List<? extends StoredRecord> records) {
    var batch = new BatchBuilder(Compression.NONE);
    long roomBytes = partition.settings().batchRules().maxBatchBytes();
    long nowMs = clock.wallMs();
    for (StoredRecord record : records) {
      byte[] key = record.key();
      byte[] value = record.value();
      roomBytes -= key.length + (value == null ? 0 : value.length);
      if (roomBytes < 0) {
        return RECORD_LIST_TOO_LARGE;
      }
      batch.add(nowMs, key, value);
    }
    return partition.append(batch.build(), leaderEpoch, true).error();
  }

  @Override
  public CompletableFuture<ErrorCode> whenCommitted() {
    return partition.whenCommitted(
        partition.log().view().endOffset(), leaderEpoch, commitTimeoutMs);
  }
}
