package dev.odradek.server;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.CoordinatorLog;
import dev.odradek.coordinator.membership.Sponsor;
import dev.odradek.coordinator.record.StoredRecord;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.protocol.record.Marker;
import dev.odradek.protocol.record.RecordReader;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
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
  public CompletableFuture<Void> whenReadable() {
    return partition.whenUnpaused();
  }

  @Override
  public void replay(Reader records, Consumer<Marker> markers) throws IOException {
    var nextOffset = new AtomicLong(); // Where to go on, should compaction replace a segment.
    partition
        .log()
        .read(
            view -> {
              view.scan(
                  Math.max(nextOffset.get(), view.startOffset()),
                  cursor -> {
                    replay(cursor.load(), records, markers);
                    nextOffset.set(cursor.header().lastOffset() + 1);
                    return true;
                  });
              return view;
            });
  }

  private static void replay(BatchView batch, Reader target, Consumer<Marker> markers) {
    if (batch.isControl()) {
      Optional.ofNullable(Marker.in(batch)).ifPresent(markers);
      return;
    }
    try (var records = new RecordReader(batch)) {
      while (records.next()) {
        target.read(requireNonNull(records.key()), records.value(), batch.producerId());
      }
    }
  }

  @Override
  public ErrorCode append(List<? extends StoredRecord> records, @Nullable Sponsor sponsor) {
    var batch = new BatchBuilder(Compression.NONE);
    long roomBytes = partition.settings().batchRules().maxBatchBytes();
    long nowMs = clock.wallMs();
    for (StoredRecord record : records) {
      byte[] key = record.key();
      byte[] value = record.value();
      roomBytes -= key.length + (value == null ? 0 : value.length);
      if (roomBytes < 0 && !record.isConclusion()) {
        return RECORD_LIST_TOO_LARGE;
      }
      batch.add(nowMs, key, value);
    }
    return sponsor == null
        ? partition.append(batch.build(), Clearance.NOT_ASKED, leaderEpoch, true).error()
        : partition
            .append(
                batch.buildInTransaction(sponsor.producerId(), sponsor.producerEpoch()),
                sponsor.clearance(),
                leaderEpoch,
                true)
            .error();
  }

  @Override
  public ErrorCode append(Marker marker) {
    return partition.append(marker, leaderEpoch).error();
  }

  @Override
  public CompletableFuture<ErrorCode> whenCommitted() {
    return partition
        .assurance(leaderEpoch, commitTimeoutMs)
        .whenCommitted(partition.log().view().endOffset());
  }

  @Override
  public CompletableFuture<ErrorCode> whenCurrent() {
    return whenCommitted()
        .thenCompose(
            error ->
                error == NONE
                    ? partition.assurance(leaderEpoch, commitTimeoutMs).whenStillLeading()
                    : completedFuture(error));
  }
}
