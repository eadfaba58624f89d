package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.INCONSISTENT_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.odradek.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.Abort;
import dev.odradek.log.segment.Slice;
import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.replica.FollowerPosition;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.Throttle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One fetch, which reads again whenever a partition changes until it has enough or time is up. */
public final class Fetch {
  private final ReplicaManager replicas;
  private final List<FetchTarget> targets;
  private final FetchTerms terms;
  private final Executor loop;
  private final CompletableFuture<List<Fetched>> result = new CompletableFuture<>();
  private final List<Partition> watched = new ArrayList<>(0);
  private final AtomicBoolean isRetryQueued = new AtomicBoolean();
  private final Runnable watcher = this::wake;
  private Clock.@Nullable Timer timer;

  /** A follower's position counts when it arrives. By a later attempt, it may be out of date. */
  private boolean isFirstAttempt = true;

  private long rollCalls;
  private long rollCallsAtArrival;

  public Fetch(
      ReplicaManager replicas, List<FetchTarget> targets, FetchTerms terms, Executor loop) {
    this.replicas = replicas;
    this.targets = targets;
    this.terms = terms;
    this.loop = loop;
  }

  /** Completes on the loop, with one result for each target. */
  public CompletableFuture<List<Fetched>> start(Clock clock) {
    attempt(terms.maxWaitMs() <= 0);
    if (!result.isDone()) {
      for (FetchTarget target : targets) {
        Partition partition = replicas.find(target.name());
        if (partition != null) {
          partition.watchers().add(watcher);
          watched.add(partition);
        }
      }
      timer = clock.schedule(terms.maxWaitMs(), () -> loop.execute(this::finishNow));
      attempt(false); // A partition may have changed before it was watched.
    }
    return result;
  }

  /** Answers with whatever there is. */
  public void finishNow() {
    attempt(true);
  }

  private void wake() {
    if (isRetryQueued.compareAndSet(false, true)) {
      loop.execute(
          () -> {
            isRetryQueued.set(false);
            attempt(false);
          });
    }
  }

  private void attempt(boolean isLast) {
    if (result.isDone()) {
      return;
    }
    List<Fetched> all = new ArrayList<>(targets.size());
    boolean isWorthSending = isLast;
    long totalBytes = 0;
    rollCalls = 0;
    for (FetchTarget target : targets) {
      int roomBytes = (int) Math.max(0, Math.min(target.maxBytes(), terms.maxBytes() - totalBytes));
      Fetched fetched =
          read(target, roomBytes, totalBytes == 0 && terms.maxBytes() != FetchTerms.NO_RECORDS);
      all.add(fetched);
      totalBytes += fetched.records().sizeBytes();
      isWorthSending |=
          fetched.isUrgent()
              || fetched.slice().isPartial()
              || (terms.isFromFollower()
                  && target.startOffset() >= 0
                  && target.startOffset() < fetched.startOffset());
    }
    rollCallsAtArrival = isFirstAttempt ? rollCalls : rollCallsAtArrival;
    isWorthSending |= terms.isFromFollower() && rollCalls != rollCallsAtArrival;
    isFirstAttempt = false;
    if (isWorthSending || totalBytes >= terms.minBytes()) {
      watched.forEach(partition -> partition.watchers().remove(watcher));
      if (timer != null) {
        timer.cancel();
      }
      result.complete(all);
    } else {
      all.forEach(fetched -> fetched.records().release());
    }
  }

  private Fetched read(FetchTarget target, int roomBytes, boolean atLeastOne) {
    if (terms.barredTopics().contains(target.name().topic())) {
      return Fetched.failed(TOPIC_AUTHORIZATION_FAILED);
    }
    Partition partition = replicas.find(target.name());
    if (partition == null) {
      return Fetched.failed(replicas.whyAbsent(target.name()));
    }
    if (!target.topicId().equals(Uuid.ZERO) && !target.topicId().equals(partition.topicId())) {
      return Fetched.failed(INCONSISTENT_TOPIC_ID);
    }
    rollCalls += partition.rollCalls();
    int epoch = partition.leaderEpoch();
    ErrorCode error = partition.checkLeader(target.leaderEpoch());
    if (error != NONE) {
      return Fetched.failed(error);
    }
    Fetched fetched = checkPosition(partition.log(), target);
    if (fetched == null) {
      error =
          terms.isFromFollower() && isFirstAttempt
              ? partition.recordFetch(
                  epoch,
                  new FollowerPosition(
                      terms.replicaId(),
                      terms.brokerEpoch(),
                      target.startOffset(),
                      target.offset()))
              : NONE;
      fetched =
          error == NONE
              ? read(partition, target.offset(), roomBytes, atLeastOne)
              : Fetched.failed(error);
    }
    if (partition.checkLeader(epoch) == NONE) {
      return fetched;
    }
    fetched.records().release(); // It was deposed meanwhile, and its log may have been cut.
    return Fetched.failed(NOT_LEADER_OR_FOLLOWER);
  }

  private Fetched read(Partition partition, long offset, int roomBytes, boolean atLeastOne) {
    Throttle throttle =
        terms.isFromFollower() && partition.throttlesSendingTo(terms.replicaId())
            ? replicas.sendThrottle()
            : null;
    boolean isHeldBack = throttle != null && throttle.waitMs() > 0;
    try {
      Fetched fetched =
          partition
              .log()
              .read(
                  view -> {
                    if (offset < view.startOffset()) { // Retention has just overtaken the reader.
                      return outOfRange(view);
                    }
                    return isHeldBack
                        ? found(partition, view, Slice.NOTHING, List.of())
                        : read(partition, view, offset, roomBytes, atLeastOne);
                  });
      if (throttle != null) {
        throttle.spend(fetched.records().sizeBytes());
      }
      return fetched;
    } catch (IOException e) {
      return Fetched.failed(partition.failure(e));
    }
  }

  private Fetched read(
      Partition partition, LogView view, long offset, int roomBytes, boolean atLeastOne)
      throws IOException {
    Slice slice = view.read(offset, terms.isolation().endOf(view), roomBytes, atLeastOne);
    try {
      return found(
          partition,
          view,
          slice,
          terms.isolation() == Isolation.STABLE
              ? view.abortsBetween(offset, slice.untilOffset())
              : List.of());
    } catch (IOException e) {
      slice.records().release();
      throw e;
    }
  }

  private Fetched found(Partition partition, LogView view, Slice slice, List<Abort> aborts) {
    // A follower has no use for the stable offset, so its place carries what all replicas hold.
    long stableOffset = terms.isFromFollower() ? partition.heldByAllOffset() : view.stableOffset();
    return new Fetched(
        NONE, view.highWatermark(), stableOffset, view.startOffset(), slice, aborts, null);
  }

  /** A follower is told where the log starts, as that is where it has to go on. */
  private Fetched outOfRange(LogView view) {
    return new Fetched(
        OFFSET_OUT_OF_RANGE,
        -1,
        -1,
        terms.isFromFollower() ? view.startOffset() : -1,
        Slice.NOTHING,
        List.of(),
        null);
  }

  /** The answer for a reader whose position is not in this log, or null if it is. */
  private @Nullable Fetched checkPosition(PartitionLog log, FetchTarget target) {
    LogView view = log.view();
    if (target.offset() < view.startOffset()) {
      return outOfRange(view);
    }
    if (target.lastFetchedEpoch() >= 0) {
      EpochEnd end = log.endOfEpoch(target.lastFetchedEpoch());
      if (end.endOffset() < 0) {
        return Fetched.failed(OFFSET_OUT_OF_RANGE);
      }
      if (end.epoch() < target.lastFetchedEpoch() || end.endOffset() < target.offset()) {
        return new Fetched(
            NONE,
            view.highWatermark(),
            view.stableOffset(),
            view.startOffset(),
            Slice.NOTHING,
            List.of(),
            end);
      }
    }
    return target.offset() > view.endOffset() ? outOfRange(view) : null;
  }
}
