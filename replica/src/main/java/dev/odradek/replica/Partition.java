package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_LEADER_EPOCH;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.Appended;
import dev.odradek.log.PartitionLog;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This broker's replica of one partition.
 *
 * <p>Its lock makes a change of role and an append exclude each other. Readers take no lock, and
 * watchers are told after it is released.
 */
public final class Partition {
  /** As a client's idea of the leader epoch: it has none, so nothing is checked. */
  public static final int ANY_EPOCH = -1;

  private static final Logger LOG = LoggerFactory.getLogger(Partition.class);
  private static final long QUIET_AFTER_FAILURE_MS = 10_000;

  private final TopicPartition name;
  private final Uuid topicId;
  private final PartitionLog log;
  private final Clock clock;
  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
  private final AtomicLong quietUntilMs = new AtomicLong(Long.MIN_VALUE);
  private volatile PartitionSettings settings;
  private volatile @Nullable LeaderTerm term;
  private volatile int knownEpoch = ANY_EPOCH;

  Partition(
      TopicPartition name,
      Uuid topicId,
      PartitionLog log,
      PartitionSettings settings,
      Clock clock) {
    this.name = name;
    this.topicId = topicId;
    this.log = log;
    this.settings = settings;
    this.clock = clock;
  }

  public TopicPartition name() {
    return name;
  }

  public Uuid topicId() {
    return topicId;
  }

  public PartitionSettings settings() {
    return settings;
  }

  /** For reading. Appends go through the partition. */
  public PartitionLog log() {
    return log;
  }

  void assume(int self, Placement placement, PartitionSettings nextSettings) {
    Leadership leadership = placement.leadership();
    synchronized (this) {
      settings = nextSettings;
      LeaderTerm next = term;
      if (leadership.leader() != self) {
        next = null;
      } else if (next != null && next.epoch() == leadership.epoch()) {
        next.update(placement, nextSettings.minIsr());
      } else {
        log.beginEpoch(leadership.epoch());
        next = new LeaderTerm(self, placement, nextSettings.minIsr(), log.view().endOffset());
      }
      if (next != null) {
        commit(next);
      }
      knownEpoch = leadership.epoch();
      term = next;
    }
    tellWatchers();
  }

  void resign() {
    synchronized (this) {
      term = null;
    }
    tellWatchers();
  }

  /** NONE if this broker leads the partition, in the epoch that the client has in mind. */
  public ErrorCode checkLeader(int clientEpoch) {
    int epoch = knownEpoch;
    if (clientEpoch != ANY_EPOCH && clientEpoch != epoch) {
      return clientEpoch < epoch ? FENCED_LEADER_EPOCH : UNKNOWN_LEADER_EPOCH;
    }
    return term == null ? NOT_LEADER_OR_FOLLOWER : NONE;
  }

  /** Whether the high watermark is sure to be at least what any earlier leader told clients. */
  public boolean hasSettledHighWatermark() {
    LeaderTerm leading = term;
    return leading != null && log.view().highWatermark() >= leading.startOffset();
  }

  public int leaderEpoch() {
    return knownEpoch;
  }

  /** Borrows a validated batch, and appends it if this broker still leads in {@code epoch}. */
  public Appended append(BatchView batch, int epoch, boolean needsMinIsr) {
    Appended appended;
    try {
      synchronized (this) {
        LeaderTerm leading = term;
        if (leading == null || leading.epoch() != epoch) {
          return Appended.refused(NOT_LEADER_OR_FOLLOWER);
        }
        if (needsMinIsr && !leading.hasEnoughReplicas()) {
          return Appended.refused(NOT_ENOUGH_REPLICAS);
        }
        appended = log.append(batch, epoch, settings.log());
        commit(leading);
      }
    } catch (IOException e) {
      return Appended.refused(failure(e));
    }
    tellWatchers();
    return appended;
  }

  /** Notes that a follower holds everything below {@code endOffset}. */
  public ErrorCode recordFollowerEnd(int broker, long endOffset) {
    boolean moved;
    synchronized (this) {
      LeaderTerm leading = term;
      if (leading == null || !leading.recordFollowerEnd(broker, endOffset)) {
        return NOT_LEADER_OR_FOLLOWER;
      }
      moved = commit(leading);
    }
    if (moved) {
      tellWatchers();
    }
    return NONE;
  }

  private boolean commit(LeaderTerm leading) {
    return log.advanceHighWatermark(leading.committableOffset(log.view().endOffset()));
  }

  /**
   * Completes once what was appended below {@code offset} in {@code epoch} is safe, or cannot be.
   */
  public CompletableFuture<ErrorCode> whenCommitted(long offset, int epoch, long timeoutMs) {
    return whenFlushed()
        .thenCompose(
            error ->
                error == NONE ? whenReplicated(offset, epoch, timeoutMs) : completedFuture(error));
  }

  /** Completes once the syncs that the topic's settings demand are done. */
  public CompletableFuture<ErrorCode> whenFlushed() {
    return log.whenFlushed()
        .handle((done, cause) -> cause == null ? NONE : failure((IOException) cause));
  }

  /** Moves the log's start up to a committed offset. It waits for the disk. */
  public ErrorCode deleteRecordsBefore(long offset) {
    ErrorCode error = checkLeader(ANY_EPOCH);
    if (error != NONE) {
      return error;
    }
    if (settings.cleanup().compacts() && !settings.hasRetention()) {
      return POLICY_VIOLATION;
    }
    if (offset < 0 || offset > log.view().highWatermark()) {
      return OFFSET_OUT_OF_RANGE;
    }
    try {
      log.upkeep().deleteRecordsBefore(offset);
    } catch (IOException e) {
      return failure(e);
    }
    tellWatchers();
    return NONE;
  }

  private CompletableFuture<ErrorCode> whenReplicated(long offset, int epoch, long timeoutMs) {
    ErrorCode known = commitOutcome(offset, epoch);
    if (known != null) {
      return completedFuture(known);
    }
    var outcome = new CompletableFuture<ErrorCode>();
    Runnable watcher =
        () -> {
          ErrorCode now = commitOutcome(offset, epoch);
          if (now != null) {
            outcome.complete(now);
          }
        };
    Clock.Timer timer = clock.schedule(timeoutMs, () -> outcome.complete(REQUEST_TIMED_OUT));
    watch(watcher);
    watcher.run();
    return outcome.whenComplete(
        (error, failure) -> {
          timer.cancel();
          unwatch(watcher);
        });
  }

  private synchronized @Nullable ErrorCode commitOutcome(long offset, int epoch) {
    LeaderTerm leading = term;
    if (leading == null || leading.epoch() != epoch) {
      return NOT_LEADER_OR_FOLLOWER;
    }
    if (log.view().highWatermark() >= offset) {
      return NONE;
    }
    return leading.hasEnoughReplicas() ? null : NOT_ENOUGH_REPLICAS_AFTER_APPEND;
  }

  /** The watcher runs on whichever thread moves the log's bounds or changes the role. */
  public void watch(Runnable watcher) {
    watchers.add(watcher);
  }

  public void unwatch(Runnable watcher) {
    watchers.remove(watcher);
  }

  private void tellWatchers() {
    watchers.forEach(Runnable::run);
  }

  /** Reports a failed read or write, though not each of a flood, and gives the client's error. */
  public ErrorCode failure(IOException cause) {
    if (term == null) {
      return NOT_LEADER_OR_FOLLOWER; // The files went with the role.
    }
    long nowMs = clock.monotonicMs();
    long quietMs = quietUntilMs.get();
    if (nowMs >= quietMs && quietUntilMs.compareAndSet(quietMs, nowMs + QUIET_AFTER_FAILURE_MS)) {
      LOG.error("Storage failed for {}: {}", name, cause.toString());
    }
    return KAFKA_STORAGE_ERROR;
  }
}
