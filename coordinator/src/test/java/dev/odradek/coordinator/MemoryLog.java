package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.membership.Sponsor;
import dev.odradek.coordinator.record.StoredRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.Marker;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A coordinator's log whose loads, appends and replication a test decides. */
final class MemoryLog implements CoordinatorLog {
  final List<StoredRecord> stored = new ArrayList<>();
  ErrorCode appendOutcome = NONE;
  CompletableFuture<ErrorCode> replication = completedFuture(NONE);
  CompletableFuture<Void> cut = completedFuture(null);
  boolean isUnreadable;
  boolean isDeposed;
  Runnable afterReplay = () -> {};
  Runnable afterAppend = () -> {};

  @Override
  public CompletableFuture<Void> whenReadable() {
    return cut;
  }

  @Override
  public void replay(Reader records, Consumer<Marker> markers) throws IOException {
    if (isUnreadable) {
      throw new IOException("Too many open files");
    }
    stored.forEach(record -> records.read(record.key(), record.value(), -1));
    afterReplay.run();
  }

  @Override
  public ErrorCode append(Marker marker) {
    return appendOutcome;
  }

  @Override
  public CompletableFuture<ErrorCode> whenCurrent() {
    return isDeposed ? completedFuture(ErrorCode.NOT_LEADER_OR_FOLLOWER) : replication;
  }

  @Override
  public ErrorCode append(List<? extends StoredRecord> records, Sponsor sponsor) {
    stored.addAll(appendOutcome == NONE ? records : List.of());
    afterAppend.run();
    return appendOutcome;
  }

  @Override
  public CompletableFuture<ErrorCode> whenCommitted() {
    return replication;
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
