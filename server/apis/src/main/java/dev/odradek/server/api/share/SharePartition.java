package dev.odradek.server.api.share;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.FENCED_STATE_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_RECORD_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.delivery.Acknowledgement;
import dev.odradek.coordinator.delivery.Acquisition;
import dev.odradek.coordinator.delivery.DeliveryLimits;
import dev.odradek.coordinator.delivery.DeliveryState;
import dev.odradek.coordinator.delivery.DeliveryWindow;
import dev.odradek.coordinator.delivery.SharePartitionKey;
import dev.odradek.coordinator.delivery.ShareStateResult;
import dev.odradek.coordinator.delivery.StateBatch;
import dev.odradek.coordinator.delivery.StateWrite;
import dev.odradek.log.LogView;
import dev.odradek.log.segment.LogSlice;
import dev.odradek.platform.ChangeListeners;
import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.wire.Records;
import dev.odradek.replica.Partition;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition as one share group reads it from this broker. It runs a {@link DeliveryWindow} on
 * the partition's log, the clock and the share coordinator.
 *
 * <p>The window belongs to one leader epoch and one state epoch. It is loaded on demand, and
 * dropped when either ends. The state is also read again whenever a session takes up the partition,
 * because the group's offsets may have been reset while it had no members.
 *
 * <p>This object's monitor guards the window. Nothing is sent, and no listener runs, while it is
 * held.
 */
public final class SharePartition {
  private static final Logger LOG = LoggerFactory.getLogger(SharePartition.class);
  private static final long RETRY_BACKOFF_MS = 100;
  private static final int RANGE_BYTES = 150;

  /** What all of a broker's share partitions use. */
  record Shared(
      ShareDependencies broker,
      ShareStateClient state,
      DeadLetterWriter deadLetters,
      ShareMemory memory,
      ShareCounters counters,
      LogRateLimiter warnings) {}

  /** A loaded window, with the epochs in which it is valid. */
  record Leadership(Partition replica, int leaderEpoch, int stateEpoch, DeliveryWindow window) {
    boolean isCurrent() {
      return replica.checkLeader(leaderEpoch) == NONE;
    }
  }

  /** Records that a fetch has acquired. The receiver releases them. */
  record Acquired(List<StateBatch> batches, Records records) {
    static final Acquired NOTHING = new Acquired(List.of(), Records.EMPTY);
  }

  private final SharePartitionKey key;
  private final Shared shared;
  private final Runnable onIdle;
  private final ChangeListeners listeners = new ChangeListeners();
  private @Nullable Leadership leadership;
  private int users;
  private int tasks;
  private boolean isClosed;
  private boolean needsLoad = true;
  private boolean isLoading;
  private boolean isWritingDeadLetters;
  private long endAtFirstFetch = -1;
  private int chargedRanges;
  private Clock.Timer lockTimer = () -> {};
  private long lockTimerDueMs = Long.MAX_VALUE;

  SharePartition(SharePartitionKey key, Shared shared, Runnable onIdle) {
    this.key = key;
    this.shared = shared;
    this.onIdle = onIdle;
  }

  public SharePartitionKey key() {
    return key;
  }

  /** Returns the listeners that run when a load has ended, or records may have become available. */
  ChangeListeners listeners() {
    return listeners;
  }

  /**
   * Passes the window to the reader, which must change nothing. The result is empty unless this
   * broker leads.
   */
  public synchronized <T> Optional<T> inspect(Function<DeliveryWindow, T> reader) {
    return Optional.ofNullable(current()).map(each -> reader.apply(each.window()));
  }

  synchronized void addUsers(int count) {
    users += count;
    needsLoad |= count > 0;
  }

  synchronized boolean closeIfUnused() {
    if (users == 0 && tasks == 0) {
      close();
    }
    return isClosed;
  }

  synchronized void close() {
    isClosed = true;
    setLeadership(null);
  }

  private @Nullable Leadership current() {
    if (leadership != null && !leadership.isCurrent()) {
      setLeadership(null);
    }
    return leadership;
  }

  private void setLeadership(@Nullable Leadership next) {
    leadership = next;
    isWritingDeadLetters = false;
    lockTimer.cancel();
    lockTimerDueMs = Long.MAX_VALUE;
    charge();
  }

  private void charge() {
    int ranges = leadership == null ? 0 : leadership.window().rangeCount();
    shared.memory().charge((long) (ranges - chargedRanges) * RANGE_BYTES);
    chargedRanges = ranges;
  }

  /**
   * Returns true if the window is ready. Otherwise it is being loaded, and the listeners will hear
   * of that.
   */
  boolean ensureLoaded(Partition replica, int leaderEpoch) {
    long latestOffset;
    synchronized (this) {
      if (current() != null && !needsLoad && !isLoading) {
        return true;
      }
      if (isClosed || isLoading) {
        return false;
      }
      // A group that starts at the latest offset must not skip what is written while its state is
      // being made.
      endAtFirstFetch =
          endAtFirstFetch < 0 ? replica.log().view().highWatermark() : endAtFirstFetch;
      latestOffset = endAtFirstFetch;
      needsLoad = false;
      isLoading = true;
      tasks++;
    }
    new SharePartitionLoader(key, replica, leaderEpoch, shared)
        .load(latestOffset)
        .thenAccept(stored -> onLoaded(replica, leaderEpoch, stored));
    return false;
  }

  private void onLoaded(Partition replica, int leaderEpoch, ShareStateResult stored) {
    synchronized (this) {
      Leadership loaded = current();
      if (stored.error() != NONE) {
        needsLoad = true;
      } else if (!isClosed && (loaded == null || loaded.stateEpoch() != stored.stateEpoch())) {
        setLeadership(
            new Leadership(
                replica,
                leaderEpoch,
                stored.stateEpoch(),
                new DeliveryWindow(stored.startOffset(), stored.batches())));
      }
      endAtFirstFetch = stored.error() == NONE ? -1 : endAtFirstFetch;
    }
    if (stored.error() == POLICY_VIOLATION && shared.warnings().tryAcquire()) {
      LOG.warn(
          "The share group {} gets no records of {}, because its share coordinator's heap has no room for it",
          quote(key.groupId()),
          replica.name());
    }
    if (stored.error() == NONE) {
      finishLoad();
    } else {
      shared.broker().clock().schedule(RETRY_BACKOFF_MS, this::finishLoad);
    }
  }

  private void finishLoad() {
    synchronized (this) {
      isLoading = false;
    }
    finishTask();
  }

  /**
   * Returns true if a fetch would find records to deliver or to pass over, of at least that size.
   */
  synchronized boolean hasAvailable(ShareGroupSettings settings, int minBytes) throws IOException {
    Leadership loaded = current();
    long offset = loaded == null ? DeliveryWindow.NO_OFFSET : nextFetchOffset(loaded, settings);
    if (loaded == null || offset == DeliveryWindow.NO_OFFSET) {
      return false;
    }
    if (minBytes <= 1) {
      return true;
    }
    LogSlice slice =
        loaded
            .replica()
            .log()
            .read(
                view ->
                    view.read(
                        offset,
                        ShareLogScan.endOf(view, settings.readsCommitted()),
                        minBytes,
                        true));
    slice.records().release();
    return slice.isPartial() || slice.records().sizeBytes() >= minBytes;
  }

  private long nextFetchOffset(Leadership loaded, ShareGroupSettings settings) {
    LogView view = loaded.replica().log().view();
    DeliveryWindow window = loaded.window();
    window.followLogStart(view.logStartOffset());
    long offset = window.nextFetchOffset(settings.limits());
    boolean wouldGrow = offset == window.endOffset() && window.rangeCount() > 0;
    return offset >= ShareLogScan.endOf(view, settings.readsCommitted())
            || (wouldGrow && shared.memory().isFull())
        ? DeliveryWindow.NO_OFFSET
        : offset;
  }

  /**
   * Acquires what is available. The listeners run if it has only passed over offsets, as more may
   * follow.
   */
  Acquired acquire(
      Acquisition.Request request, ShareGroupSettings settings, int maxBytes, boolean isFirst)
      throws IOException {
    Leadership loaded;
    ShareLogScan.Result scanned;
    StateWrite write;
    synchronized (this) {
      Leadership now = current();
      long offset = now == null ? DeliveryWindow.NO_OFFSET : nextFetchOffset(now, settings);
      if (now == null || offset == DeliveryWindow.NO_OFFSET) {
        return Acquired.NOTHING;
      }
      loaded = now;
      DeliveryLimits limits = settings.limits();
      scanned =
          now.replica()
              .log()
              .read(
                  new ShareLogScan(
                      () -> new Acquisition(now.window(), request, limits, offset),
                      offset,
                      settings.readsCommitted(),
                      maxBytes,
                      isFirst));
      long nowMs = lockClock().monotonicMs();
      scanned.acquisition().commit(nowMs);
      if (scanned.acquisition().acquiredCount() > 0) {
        scheduleExpiry(nowMs + limits.lockDurationMs());
      }
      write = beginWrite(tasks == 0 ? now.window().startOffsetWrite() : null);
    }
    store(loaded, write);
    scanned.acquisition().acquired().forEach(shared.counters()::onAcquired);
    if (scanned.acquisition().acquiredCount() == 0 && scanned.acquisition().hasSkipped()) {
      listeners.notifyListeners();
    }
    return new Acquired(scanned.acquisition().acquired(), scanned.records());
  }

  /**
   * Applies all of the acknowledgements or none. Completes once they are stored, with the error for
   * the client.
   */
  CompletableFuture<AcknowledgeResult> acknowledge(
      String member, List<Acknowledgement> acknowledgements, ShareGroupSettings settings) {
    Leadership loaded;
    StateWrite write;
    synchronized (this) {
      loaded = current();
      if (loaded == null) {
        return completedFuture(AcknowledgeResult.of(INVALID_RECORD_STATE));
      }
      loaded.window().followLogStart(loaded.replica().log().view().logStartOffset());
      ErrorCode error = loaded.window().validate(member, acknowledgements);
      if (error != NONE) {
        return completedFuture(AcknowledgeResult.of(error));
      }
      write =
          beginWrite(
              loaded
                  .window()
                  .acknowledge(acknowledgements, settings.limits(), lockClock().monotonicMs()));
      scheduleExpiry(lockClock().monotonicMs() + settings.lockDurationMs());
    }
    int confirmedEpoch = write == null ? AcknowledgeResult.NO_EPOCH : loaded.leaderEpoch();
    return store(loaded, write)
        .thenApply(
            error -> {
              if (error != NONE) {
                return AcknowledgeResult.of(error);
              }
              acknowledgements.forEach(shared.counters()::onAcknowledged);
              return new AcknowledgeResult(NONE, null, confirmedEpoch);
            });
  }

  synchronized boolean isAnyHeldBy(String member) {
    return leadership != null && leadership.window().isAnyHeldBy(member);
  }

  /** Releases what the member holds. Completes once that is stored, or has failed. */
  CompletableFuture<ErrorCode> releaseAll(String member) {
    synchronized (this) {
      if (leadership != null) {
        leadership.window().unlockAll(member, lockClock().monotonicMs());
      }
    }
    return expireLocks();
  }

  private Clock lockClock() {
    return shared.broker().coordinatorContext().clock();
  }

  /** The timer only moves to an earlier time, so most fetches leave it alone. */
  private void scheduleExpiry(long dueMs) {
    if (dueMs < lockTimerDueMs) {
      lockTimer.cancel();
      lockTimerDueMs = dueMs;
      lockTimer = lockClock().schedule(dueMs - lockClock().monotonicMs(), this::expireLocks);
    }
  }

  private CompletableFuture<ErrorCode> expireLocks() {
    Leadership loaded;
    StateWrite write;
    synchronized (this) {
      loaded = current();
      if (loaded == null) {
        return completedFuture(NONE);
      }
      write =
          beginWrite(loaded.window().expireLocks(settings().limits(), lockClock().monotonicMs()));
      lockTimer.cancel();
      lockTimerDueMs = Long.MAX_VALUE;
      scheduleExpiry(loaded.window().nextLockDeadlineMs());
    }
    if (write != null) {
      write.batches().forEach(batch -> shared.counters().expired.add(batch.size()));
    }
    return store(loaded, write);
  }

  private ShareGroupSettings settings() {
    return ShareGroupSettings.of(key.groupId(), shared.broker());
  }

  /** Counts a write that the caller passes to {@link #store} once it has left the monitor. */
  private @Nullable StateWrite beginWrite(@Nullable StateWrite write) {
    tasks += write == null ? 0 : 1;
    charge();
    return write;
  }

  private CompletableFuture<ErrorCode> store(Leadership loaded, @Nullable StateWrite write) {
    return write == null
        ? completedFuture(NONE)
        : shared
            .state()
            .write(key, loaded.stateEpoch(), loaded.leaderEpoch(), write)
            .thenApply(result -> onStored(loaded, write, result.error()));
  }

  private ErrorCode onStored(Leadership loaded, StateWrite write, ErrorCode error) {
    boolean isFenced = error == FENCED_LEADER_EPOCH || error == FENCED_STATE_EPOCH;
    synchronized (this) {
      if (loaded.equals(leadership) && isFenced) {
        setLeadership(null);
      } else if (loaded.equals(leadership)) {
        loaded
            .window()
            .onWriteDone(write, error == NONE, settings().limits(), lockClock().monotonicMs());
        if (error != NONE) {
          scheduleExpiry(loaded.window().nextLockDeadlineMs());
          // The start offset is written only while there is no task, so this delays its next
          // attempt.
          tasks++;
          shared.broker().clock().schedule(RETRY_BACKOFF_MS, this::finishTask);
        }
      }
    }
    finishTask();
    return error == NONE ? NONE : isFenced ? NOT_LEADER_OR_FOLLOWER : COORDINATOR_NOT_AVAILABLE;
  }

  /**
   * Ends a load, a write, a backoff or a round of dead letters, and starts what it has made
   * necessary.
   */
  private void finishTask() {
    Leadership loaded;
    StateWrite write = null;
    List<StateBatch> deadLetters = List.of();
    boolean isUnused;
    synchronized (this) {
      tasks--;
      loaded = current();
      if (loaded != null) {
        deadLetters =
            isWritingDeadLetters ? List.of() : loaded.window().batchesIn(DeliveryState.ARCHIVING);
        isWritingDeadLetters |= !deadLetters.isEmpty();
        tasks += deadLetters.isEmpty() ? 0 : 1;
        write = beginWrite(tasks == 0 ? loaded.window().startOffsetWrite() : null);
      }
      isUnused = users == 0 && tasks == 0;
    }
    if (loaded != null) {
      store(loaded, write);
      if (!deadLetters.isEmpty()) {
        shared
            .deadLetters()
            .write(key, loaded.replica(), deadLetters, shared.counters())
            .thenAccept(written -> onDeadLettersWritten(loaded, written));
      }
    }
    listeners.notifyListeners();
    if (isUnused) {
      onIdle.run();
    }
  }

  private void onDeadLettersWritten(Leadership loaded, List<StateBatch> written) {
    StateWrite write = null;
    synchronized (this) {
      if (loaded.equals(leadership)) {
        isWritingDeadLetters = false;
        write = beginWrite(written.isEmpty() ? null : loaded.window().archive(written));
      }
    }
    store(loaded, write);
    finishTask();
  }
}
