package dev.odradek.replica.read;

import static dev.odradek.protocol.ErrorCode.INCONSISTENT_TOPIC_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;

import dev.odradek.log.LogView;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.segment.Slice;
import dev.odradek.log.state.EpochHistory.EpochEnd;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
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
          partition.watch(watcher);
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
    for (FetchTarget target : targets) {
      int roomBytes = (int) Math.max(0, Math.min(target.maxBytes(), terms.maxBytes() - totalBytes));
      Fetched fetched = read(target, roomBytes, totalBytes == 0);
      all.add(fetched);
      totalBytes += fetched.records().sizeBytes();
      isWorthSending |= fetched.isUrgent() || fetched.slice().isPartial();
    }
    if (isWorthSending || totalBytes >= terms.minBytes()) {
      watched.forEach(partition -> partition.unwatch(watcher));
      if (timer != null) {
        timer.cancel();
      }
      result.complete(all);
    } else {
      all.forEach(fetched -> fetched.records().release());
    }
  }

  private Fetched read(FetchTarget target, int roomBytes, boolean atLeastOne) {
    Partition partition = replicas.find(target.name());
    if (partition == null) {
      return Fetched.failed(replicas.whyAbsent(target.name()));
    }
    if (!target.topicId().equals(Uuid.ZERO) && !target.topicId().equals(partition.topicId())) {
      return Fetched.failed(INCONSISTENT_TOPIC_ID);
    }
    ErrorCode error = partition.checkLeader(target.leaderEpoch());
    if (error != NONE) {
      return Fetched.failed(error);
    }
    Fetched misplaced = checkPosition(partition.log(), target);
    if (misplaced != null) {
      return misplaced;
    }
    error =
        terms.isFromFollower()
            ? partition.recordFollowerEnd(terms.replicaId(), target.offset())
            : NONE;
    if (error != NONE) {
      return Fetched.failed(error);
    }
    try {
      return partition.log().read(view -> read(view, target.offset(), roomBytes, atLeastOne));
    } catch (IOException e) {
      return Fetched.failed(partition.failure(e));
    }
  }

  private Fetched read(LogView view, long offset, int roomBytes, boolean atLeastOne)
      throws IOException {
    if (offset < view.startOffset()) { // Retention has just overtaken the reader.
      return Fetched.failed(OFFSET_OUT_OF_RANGE);
    }
    long untilOffset = terms.isFromFollower() ? view.endOffset() : view.highWatermark();
    Slice slice = view.read(offset, untilOffset, roomBytes, atLeastOne);
    return new Fetched(NONE, view.highWatermark(), view.startOffset(), slice, null);
  }

  /** The answer for a reader whose position is not in this log, or null if it is. */
  private static @Nullable Fetched checkPosition(PartitionLog log, FetchTarget target) {
    LogView view = log.view();
    if (target.offset() < view.startOffset()) {
      return Fetched.failed(OFFSET_OUT_OF_RANGE);
    }
    if (target.lastFetchedEpoch() >= 0) {
      EpochEnd end = log.endOfEpoch(target.lastFetchedEpoch());
      if (end.endOffset() < 0) {
        return Fetched.failed(OFFSET_OUT_OF_RANGE);
      }
      if (end.epoch() < target.lastFetchedEpoch() || end.endOffset() < target.offset()) {
        return new Fetched(NONE, view.highWatermark(), view.startOffset(), Slice.NOTHING, end);
      }
    }
    return target.offset() > view.endOffset() ? Fetched.failed(OFFSET_OUT_OF_RANGE) : null;
  }
}
