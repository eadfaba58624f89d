package dev.odradek.server.api.share;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.delivery.Acquisition;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.platform.ChangeListeners;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.replica.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The fetching part of one ShareFetch request. It tries its partitions again whenever one changes,
 * until it has acquired records, a partition has an error, or its time is up. It runs on the
 * request's event loop.
 *
 * <p>A deposed leader that has yet to hear of it could deliver records that were accepted at its
 * successor. So a partition gives records only once its leadership has been confirmed during this
 * request: by the storing of the request's acknowledgements, or else by its followers.
 */
final class DelayedShareFetch {
  /** A fetch waits this long for a load or a confirmation, even if its own wait is shorter. */
  private static final long MIN_PREPARATION_MS = 500;

  /** The parameters that apply to the whole request. */
  record Params(Acquisition.Request acquisition, int minBytes, int maxBytes, int maxWaitMs) {}

  /** One partition of the fetch, and its result. */
  static final class Target {
    final SharePartition partition;
    final @Nullable Partition replica;
    final int leaderEpoch;
    ErrorCode error;
    SharePartition.Acquired acquired = SharePartition.Acquired.NOTHING;
    private @Nullable CompletableFuture<ErrorCode> confirmation;

    Target(SharePartition partition, SharePartitionAccess access, int confirmedEpoch) {
      this.partition = partition;
      replica = access.replica();
      leaderEpoch = access.leaderEpoch();
      error = access.error();
      confirmation = confirmedEpoch == leaderEpoch ? completedFuture(NONE) : null;
    }
  }

  private final List<Target> targets;
  private final Params params;
  private final ShareGroupSettings settings;
  private final BooleanSupplier isSessionOpen;
  private final Executor loop;
  private final Clock clock;
  private final CompletableFuture<List<Target>> result = new CompletableFuture<>();
  private final AtomicBoolean isRetryQueued = new AtomicBoolean();
  private final Runnable listener = this::retrySoon;
  private final List<Clock.Timer> timers = new ArrayList<>(0);
  private boolean isWatching;
  private boolean isWaitOver;

  DelayedShareFetch(
      List<Target> targets,
      Params params,
      ShareGroupSettings settings,
      BooleanSupplier isSessionOpen,
      Executor loop,
      Clock clock) {
    this.targets = targets;
    this.params = params;
    this.settings = settings;
    this.isSessionOpen = isSessionOpen;
    this.loop = loop;
    this.clock = clock;
    isWaitOver = params.maxWaitMs() <= 0;
  }

  /** Starts to fetch. The receiver of the result releases its records. */
  CompletableFuture<List<Target>> start() {
    // A load fixes where a new partition starts, so it cannot wait until no other partition fills
    // the response. What was written meanwhile would be skipped.
    for (Target target : targets) {
      if (target.replica != null) {
        target.partition.ensureLoaded(target.replica, target.leaderEpoch);
      }
    }
    tryComplete();
    if (!result.isDone()) {
      isWatching = true;
      forEachSource(source -> source.add(listener));
      timers.add(clock.schedule(params.maxWaitMs(), () -> loop.execute(this::onWaitOver)));
      tryComplete(); // A partition may have changed before its listener was added.
    }
    return result;
  }

  private void forEachSource(Consumer<ChangeListeners> action) {
    for (Target target : targets) {
      action.accept(target.partition.listeners());
      if (target.replica != null) {
        action.accept(target.replica.changeListeners());
      }
    }
  }

  private void onWaitOver() {
    isWaitOver = true;
    tryComplete();
    if (!result.isDone()) {
      timers.add(
          clock.schedule(
              MIN_PREPARATION_MS - params.maxWaitMs(), () -> loop.execute(this::complete)));
    }
  }

  private void retrySoon() {
    if (isRetryQueued.compareAndSet(false, true)) {
      loop.execute(
          () -> {
            isRetryQueued.set(false);
            tryComplete();
          });
    }
  }

  private void tryComplete() {
    if (result.isDone()) {
      return;
    }
    boolean mustRespond = !isSessionOpen.getAsBoolean();
    boolean isPreparing = false;
    boolean hasError = false;
    int remainingRecords = mustRespond ? 0 : params.acquisition().maxRecords();
    int totalBytes = 0;
    for (Target target : targets) {
      Partition replica = target.replica;
      if (replica != null
          && target.error == NONE
          && remainingRecords > 0
          && totalBytes < params.maxBytes()) {
        try {
          isPreparing |= !tryAcquire(target, replica, remainingRecords, totalBytes);
        } catch (IOException e) {
          target.error = replica.storageError(e);
        }
        remainingRecords -=
            (int)
                Math.min(
                    remainingRecords,
                    target.acquired.batches().stream().mapToLong(StateBatch::size).sum());
        totalBytes += target.acquired.records().sizeBytes();
      }
      hasError |= target.error != NONE;
    }
    // An error waits for the partitions that are being prepared, or it would starve them at every
    // fetch.
    if (mustRespond || totalBytes > 0 || ((isWaitOver || hasError) && !isPreparing)) {
      complete();
    }
  }

  /** Returns false if the partition is being loaded or confirmed. */
  private boolean tryAcquire(Target target, Partition replica, int maxRecords, int usedBytes)
      throws IOException {
    if (replica.checkLeader(target.leaderEpoch) != NONE) {
      target.error = NOT_LEADER_OR_FOLLOWER;
      return true;
    }
    if (!target.partition.ensureLoaded(replica, target.leaderEpoch)) {
      return false;
    }
    if (!target.partition.hasAvailable(
        settings, isWaitOver || usedBytes > 0 ? 1 : params.minBytes())) {
      return true;
    }
    if (target.confirmation == null) {
      target.confirmation =
          replica
              .replicationWait(target.leaderEpoch, Math.max(MIN_PREPARATION_MS, params.maxWaitMs()))
              .whenLeadershipConfirmed();
      if (!target.confirmation.isDone()) {
        target.confirmation.thenRun(listener);
      }
    }
    if (target.confirmation.getNow(REQUEST_TIMED_OUT) != NONE) {
      return target.confirmation.isDone();
    }
    Acquisition.Request whole = params.acquisition();
    target.acquired =
        target.partition.acquire(
            new Acquisition.Request(
                whole.member(), maxRecords, whole.isRecordLimit(), whole.batchSize()),
            settings,
            params.maxBytes() - usedBytes,
            usedBytes == 0);
    return true;
  }

  /** Completes the fetch with what it has, and acquires nothing more. */
  void complete() {
    if (isWatching) {
      forEachSource(source -> source.remove(listener));
      timers.forEach(Clock.Timer::cancel);
      isWatching = false;
    }
    result.complete(targets);
  }
}
