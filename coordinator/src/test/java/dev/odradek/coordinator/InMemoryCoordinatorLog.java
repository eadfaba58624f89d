package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.runtime.CoordinatorLog;
import dev.odradek.coordinator.runtime.CoordinatorRecord;
import dev.odradek.coordinator.runtime.TxnProducer;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.TxnMarker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A coordinator's log whose loads, appends and replication the test controls. */
final class InMemoryCoordinatorLog implements CoordinatorLog {
  final List<CoordinatorRecord> stored = new ArrayList<>();
  ErrorCode appendError = NONE;
  CompletableFuture<ErrorCode> replication = completedFuture(NONE);
  CompletableFuture<Void> truncation = completedFuture(null);
  int maxBatchRecords = Integer.MAX_VALUE;
  boolean isUnreadable;
  boolean isDeposed;
  long logStartOffset;
  Runnable afterReplay = () -> {};
  Runnable afterAppend = () -> {};

  @Override
  public CompletableFuture<Void> whenReadable() {
    return truncation;
  }

  @Override
  public void replay(RecordConsumer records, Consumer<TxnMarker> markers) throws IOException {
    if (isUnreadable) {
      throw new IOException("Too many open files");
    }
    stored.forEach(record -> records.accept(record.key(), record.value(), -1));
    afterReplay.run();
  }

  @Override
  public ErrorCode append(TxnMarker marker) {
    return appendError;
  }

  @Override
  public CompletableFuture<ErrorCode> whenCommittedAndStillLeader() {
    return isDeposed ? completedFuture(ErrorCode.NOT_LEADER_OR_FOLLOWER) : replication;
  }

  @Override
  public ErrorCode append(List<? extends CoordinatorRecord> records, TxnProducer txnProducer) {
    if (records.size() > maxBatchRecords) {
      return ErrorCode.RECORD_LIST_TOO_LARGE;
    }
    stored.addAll(appendError == NONE ? records : List.of());
    afterAppend.run();
    return appendError;
  }

  @Override
  public CompletableFuture<ErrorCode> whenCommitted() {
    return replication;
  }

  @Override
  public long logEndOffset() {
    return logStartOffset + stored.size();
  }

  @Override
  public void deleteRecordsBefore(long offset) {
    stored.subList(0, (int) (offset - logStartOffset)).clear();
    logStartOffset = offset;
  }

  static Runnable throwing(boolean isError) {
    return () -> {
      if (isError) {
        throw new StackOverflowError("made by the test");
      }
      throw new IllegalStateException("made by the test");
    };
  }
}
