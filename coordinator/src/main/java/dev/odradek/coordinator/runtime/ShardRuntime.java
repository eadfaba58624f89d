package dev.odradek.coordinator.runtime;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.record.TxnMarker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@link CoordinatorShard} on its partition's log: it loads the shard, and gives it its
 * lock, its appends, its timers and its account in the budget. {@link CoordinatorRuntime} explains
 * the design.
 *
 * <p>A shard passes each operation to {@link #execute}, in which it may call {@link #append}. It
 * then waits for {@link #whenCommitted} before it responds.
 *
 * @param <R> the records of the topic
 * @param <S> the shard
 */
public final class ShardRuntime<R extends CoordinatorRecord, S extends CoordinatorShard<R>> {
  private static final long METADATA_RETRY_MS = 1000;

  private final CoordinatorLog log;
  private final int leaderEpoch;
  private final CoordinatorContext context;
  private final CoordinatorBudget.Account account;
  private final Consumer<Throwable> onFailure;
  private final CoordinatorTimer timer;

  /** Null until the load has finished, and again once this is closed. */
  private volatile @Nullable S shard;

  // The fields below are guarded by this object's monitor, which is the shard's lock.
  private List<Runnable> afterUnlock = List.of();
  private Clock.@Nullable Timer metadataRetry;
  private boolean isStopped;

  /** Creates a runtime, which calls {@code onFailure} without the lock if an operation throws. */
  ShardRuntime(
      CoordinatorLog log,
      int leaderEpoch,
      CoordinatorContext context,
      CoordinatorBudget budget,
      Consumer<Throwable> onFailure) {
    this.log = log;
    this.leaderEpoch = leaderEpoch;
    this.context = context;
    this.onFailure = onFailure;
    account = budget.new Account();
    timer = new CoordinatorTimer(context.clock(), this::onTimer);
  }

  /** Returns the partition's leader epoch, which Kafka also calls the coordinator epoch. */
  public int leaderEpoch() {
    return leaderEpoch;
  }

  public Clock clock() {
    return context.clock();
  }

  /** Returns the shard's account in the budget, which is released when the shard is unloaded. */
  public CoordinatorBudget.Account account() {
    return account;
  }

  /**
   * Returns the timer that calls {@link CoordinatorShard#onTimer}. Schedule only under the lock.
   */
  public CoordinatorTimer timer() {
    return timer;
  }

  @Nullable S shard() {
    return shard;
  }

  /** Replays the log into a new shard, which may block. The result completes once it is in use. */
  CompletableFuture<Void> load(S loading) {
    try {
      log.replay(
          (key, value, producerId) -> loading.replay(loading.decode(key, value), producerId),
          loading::applyMarker);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
    var ready = new CompletableFuture<Void>();
    if (loading.needsLatestMetadata()) {
      awaitLatestMetadata(ready);
    } else {
      ready.complete(null);
    }
    return ready.thenRun(() -> activate(loading));
  }

  private void awaitLatestMetadata(CompletableFuture<Void> ready) {
    context
        .latestMetadata()
        .get()
        .whenComplete(
            (latest, failure) -> {
              if (failure == null) {
                ready.complete(null);
              } else {
                retryLatestMetadata(ready);
              }
            });
  }

  private synchronized void retryLatestMetadata(CompletableFuture<Void> ready) {
    if (!isStopped) {
      metadataRetry = clock().schedule(METADATA_RETRY_MS, () -> awaitLatestMetadata(ready));
    }
  }

  private void activate(S loaded) {
    runLocked(
        () -> {
          shard = loaded;
          loaded.onLoaded();
          return NONE;
        },
        error -> error);
  }

  private void onTimer(String key) {
    S current = shard;
    if (current != null) {
      current.onTimer(key);
    }
  }

  /**
   * Runs an operation under the shard's lock. If it throws, the shard is unloaded, and loaded again
   * later.
   *
   * @param onError gives the result in place of the operation: for {@code NOT_COORDINATOR} if the
   *     shard is out of use, and for {@code UNKNOWN_SERVER_ERROR} if the operation threw
   */
  public <T> T execute(Supplier<T> operation, Function<ErrorCode, T> onError) {
    try {
      return runLocked(operation, onError);
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      return onError.apply(UNKNOWN_SERVER_ERROR);
    }
  }

  private <T> T runLocked(Supplier<T> operation, Function<ErrorCode, T> onError) {
    T result;
    List<Runnable> deferred;
    synchronized (this) {
      if (isStopped) {
        return onError.apply(NOT_COORDINATOR);
      }
      // An append can complete another request on this thread, which may start a nested operation.
      List<Runnable> outer = takeDeferred();
      try {
        result = operation.get();
      } catch (RuntimeException | Error e) {
        // The change may be half made, so no other operation may run once the lock is free.
        isStopped = true;
        throw e;
      } finally {
        deferred = takeDeferred();
        afterUnlock = outer;
      }
    }
    deferred.forEach(Runnable::run);
    return result;
  }

  /**
   * Reads the shard under its lock, or returns {@code ifUnloaded}. The reader must change nothing.
   */
  public synchronized <T> T read(Supplier<T> reader, T ifUnloaded) {
    return isStopped ? ifUnloaded : reader.get();
  }

  /** Runs the action once the operation in progress has released the lock, unless it throws. */
  public void afterUnlock(Runnable action) {
    if (afterUnlock.isEmpty()) {
      afterUnlock = new ArrayList<>();
    }
    afterUnlock.add(action);
  }

  private List<Runnable> takeDeferred() {
    List<Runnable> deferred = afterUnlock;
    afterUnlock = List.of();
    return deferred;
  }

  /**
   * Appends the records and applies them to the shard, or returns the log's error. Call it only
   * under the lock. The records are one atomic batch, unless that is too large and all of them
   * allow a split.
   *
   * @param txnProducer the producer whose transaction the records belong to, or null
   */
  public ErrorCode append(List<R> records, @Nullable TxnProducer txnProducer) {
    ErrorCode error = records.isEmpty() ? NONE : log.append(records, txnProducer);
    if (error == NONE) {
      long producerId = txnProducer == null ? -1 : txnProducer.producerId();
      records.forEach(record -> requireNonNull(shard).apply(record, producerId));
    } else if (error == RECORD_LIST_TOO_LARGE
        && records.size() > 1
        && records.stream().allMatch(CoordinatorRecord::allowsBatchSplit)) {
      int half = records.size() / 2;
      error = append(records.subList(0, half), txnProducer);
      return error == NONE ? append(records.subList(half, records.size()), txnProducer) : error;
    }
    return error;
  }

  /**
   * Appends and applies a transaction marker, and completes once it is committed. A shard that is
   * out of use, or fails, gives {@code NOT_LEADER_OR_FOLLOWER}, on which the marker is sent again.
   */
  public CompletableFuture<ErrorCode> writeMarker(TxnMarker marker) {
    ErrorCode error = execute(() -> append(marker), ignored -> NOT_LEADER_OR_FOLLOWER);
    return error == NONE ? log.whenCommitted() : completedFuture(error);
  }

  private ErrorCode append(TxnMarker marker) {
    ErrorCode error = log.append(marker);
    if (error == NONE) {
      requireNonNull(shard).applyMarker(marker);
    }
    return error;
  }

  /**
   * Completes with {@code NONE} once everything appended so far is committed, or with the log's
   * error. A response waits for this even if its own operation appended nothing, because it may
   * show the effect of an earlier one.
   *
   * @param mustConfirmLeadership whether to confirm as well that no other broker has taken over
   */
  public CompletableFuture<ErrorCode> whenCommitted(boolean mustConfirmLeadership) {
    return mustConfirmLeadership ? log.whenCommittedAndStillLeader() : log.whenCommitted();
  }

  public long logEndOffset() {
    return log.logEndOffset();
  }

  /**
   * Deletes the records below the offset, once all that has been appended in their place is
   * committed.
   */
  public void deleteRecordsOnceCommitted(long offset) {
    log.whenCommitted()
        .thenAcceptAsync(
            error -> {
              if (error == NONE) {
                log.deleteRecordsBefore(offset);
              }
            },
            context.background());
  }

  /**
   * Translates an error of the log into one that a coordinator's client expects. Clients treat any
   * other as fatal.
   */
  public static ErrorCode toClientError(ErrorCode logError) {
    return switch (logError) {
      case NONE -> NONE;
      case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> NOT_COORDINATOR;
      case RECORD_LIST_TOO_LARGE -> UNKNOWN_SERVER_ERROR;
      default -> COORDINATOR_NOT_AVAILABLE;
    };
  }

  /** Unloads the shard, and rejects every later operation. It may be called more than once. */
  void close() {
    List<Runnable> deferred;
    synchronized (this) {
      isStopped = true;
      account.close();
      timer.cancelAll();
      if (metadataRetry != null) {
        metadataRetry.cancel();
      }
      S unloaded = shard;
      shard = null;
      if (unloaded != null) {
        unloaded.onUnloaded();
      }
      deferred = takeDeferred();
    }
    deferred.forEach(Runnable::run);
  }
}
