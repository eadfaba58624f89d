package dev.odradek.server.broker;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.runtime.CoordinatorLog;
import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.runtime.TxnProducer;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A coordinator shard's log, which is a partition of an internal topic that this broker leads.
 * Appends and waits fail once the leader epoch has changed. In Kafka, {@code
 * CoordinatorPartitionWriter} and {@code CoordinatorLoader} do this job.
 */
record ReplicatedCoordinatorLog(
    Partition partition, int leaderEpoch, long commitTimeoutMs, Clock clock)
    implements CoordinatorLog {
  static Opener opener(ReplicaManager replicas, long commitTimeoutMs, Clock clock) {
    return (name, leaderEpoch) -> {
      Partition partition = replicas.find(name);
      return partition == null
          ? null
          : new ReplicatedCoordinatorLog(partition, leaderEpoch, commitTimeoutMs, clock);
    };
  }

  @Override
  public CompletableFuture<Void> whenReadable() {
    return partition.whenResumed();
  }

  @Override
  public void replay(RecordConsumer records, Consumer<TxnMarker> markers) throws IOException {
    // If the cleaner replaces a segment, the read starts again, and resumes from this offset.
    var nextOffset = new AtomicLong();
    partition
        .log()
        .read(
            view -> {
              view.scan(
                  Math.max(nextOffset.get(), view.logStartOffset()),
                  cursor -> {
                    replay(cursor.load(), records, markers);
                    nextOffset.set(cursor.header().lastOffset() + 1);
                    return true;
                  });
              return view;
            });
  }

  private static void replay(BatchView batch, RecordConsumer target, Consumer<TxnMarker> markers) {
    if (batch.isControl()) {
      Optional.ofNullable(TxnMarker.fromBatch(batch)).ifPresent(markers);
      return;
    }
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        target.accept(requireNonNull(records.key()), records.value(), batch.producerId());
      }
    }
  }

  @Override
  public ErrorCode append(
      List<? extends CoordinatorRecord> records, @Nullable TxnProducer txnProducer) {
    var batch = new BatchBuilder(Compression.NONE);
    long remainingBytes = partition.config().batchValidation().maxBatchBytes();
    long nowMs = clock.wallMs();
    for (CoordinatorRecord record : records) {
      byte[] key = record.key();
      byte[] value = record.value();
      remainingBytes -= key.length + (value == null ? 0 : value.length);
      if (remainingBytes < 0 && !record.isExemptFromSizeLimit()) {
        return RECORD_LIST_TOO_LARGE;
      }
      batch.add(nowMs, key, value);
    }
    return txnProducer == null
        ? partition.append(batch.build(), VerificationGuard.UNVERIFIED, leaderEpoch, true).error()
        : partition
            .append(
                batch.buildInTransaction(txnProducer.producerId(), txnProducer.producerEpoch()),
                txnProducer.verificationGuard(),
                leaderEpoch,
                true)
            .error();
  }

  @Override
  public ErrorCode append(TxnMarker marker) {
    return partition.append(marker, leaderEpoch).error();
  }

  @Override
  public long logEndOffset() {
    return partition.log().view().logEndOffset();
  }

  @Override
  public void deleteRecordsBefore(long offset) {
    partition.deleteRecordsBefore(offset, commitTimeoutMs);
  }

  @Override
  public CompletableFuture<ErrorCode> whenCommitted() {
    return partition
        .replicationWait(leaderEpoch, commitTimeoutMs)
        .whenCommitted(partition.log().view().logEndOffset());
  }

  @Override
  public CompletableFuture<ErrorCode> whenCommittedAndStillLeader() {
    return whenCommitted()
        .thenCompose(
            error ->
                error == NONE
                    ? partition
                        .replicationWait(leaderEpoch, commitTimeoutMs)
                        .whenLeadershipConfirmed()
                    : completedFuture(error));
  }
}
