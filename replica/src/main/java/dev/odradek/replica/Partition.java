package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_LEADER_EPOCH;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.log.Appended;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.Upkeep;
import dev.odradek.log.store.LogName;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Seldom;
import dev.odradek.platform.Watchers;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.Clearance;
import dev.odradek.protocol.record.Marker;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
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

  /** Twice what most producers wait for a response. */
  private static final long TAKING_OVER_MS = 60_000;

  /**
   * What all of a broker's partitions have in common.
   *
   * @param brokerEpochs those of a snapshot that every partition has been given
   */
  record Shared(
      ReplicaSettings settings, Clock clock, IntUnaryOperator brokerEpochs, Runnable onStateDue) {}

  private final LogName name;
  private final PartitionLog log;
  private final Shared shared;
  private final Watchers watchers = new Watchers();
  private final AtomicInteger rollCalls = new AtomicInteger();
  private final Seldom complaints;
  private final LeaderFlush flush;
  private volatile PartitionSettings settings;
  private volatile Placement placement;
  private volatile @Nullable LeaderTerm term;
  private volatile long reportedHeldByAllOffset;
  private volatile CompletableFuture<Void> repair = completedFuture(null);
  private volatile CompletableFuture<Void> unpaused = repair;
  private volatile long leadingSinceMs;
  private boolean hasResigned;
  private long inflowRecords;
  private long inflowBytes;

  Partition(
      LogName name,
      PartitionLog log,
      Placement placement,
      PartitionSettings settings,
      Shared shared) {
    this.name = name;
    this.log = log;
    this.placement = placement;
    this.settings = settings;
    this.shared = shared;
    complaints = new Seldom(shared.clock());
    flush =
        new LeaderFlush(
            log,
            shared.clock(),
            () -> term != null && this.placement.hasLoneIsr(),
            this::commitFlushed);
  }

  public TopicPartition name() {
    return name.partition();
  }

  public Uuid topicId() {
    return name.topicId();
  }

  public PartitionSettings settings() {
    return settings;
  }

  public Leadership leadership() {
    return placement.leadership();
  }

  public int leaderEpoch() {
    return leadership().epoch();
  }

  /** For reading. Appends go through the partition. */
  public PartitionLog log() {
    return log;
  }

  /** They run on whichever thread moves the log's bounds or changes the role. */
  public Watchers watchers() {
    return watchers;
  }

  void assume(Placement nextPlacement, PartitionSettings nextSettings) {
    synchronized (this) {
      placement = nextPlacement;
      settings = nextSettings;
      takeRole();
    }
    flush.startIfDue();
    watchers.tell();
  }

  private void takeRole() {
    LeaderTerm next = term;
    if (leadership().leader() != shared.settings().brokerId() || hasResigned || !repair.isDone()) {
      term = null;
      return;
    }
    if (next == null || next.epoch() != leaderEpoch()) {
      log.beginEpoch(leaderEpoch());
      leadingSinceMs = shared.clock().monotonicMs();
      next =
          new LeaderTerm(
              shared.settings(), placement, log.view().endOffset(), shared.clock().monotonicMs());
    }
    next.update(placement, settings.minIsr());
    commit(next);
    term = next;
  }

  /** For good: it neither leads nor follows again. */
  void resign() {
    synchronized (this) {
      hasResigned = true;
      term = null;
    }
    watchers.tell();
  }

  /** NONE if this broker leads the partition, in the epoch that the client has in mind. */
  public ErrorCode checkLeader(int clientEpoch) {
    int epoch = leaderEpoch();
    if (clientEpoch != ANY_EPOCH && clientEpoch != epoch) {
      return clientEpoch < epoch ? FENCED_LEADER_EPOCH : UNKNOWN_LEADER_EPOCH;
    }
    return termOf(epoch) == null ? NOT_LEADER_OR_FOLLOWER : NONE;
  }

  private @Nullable LeaderTerm termOf(int epoch) {
    LeaderTerm leading = term;
    return leading != null && leading.epoch() == epoch ? leading : null;
  }

  /**
   * Whether producers may still have requests under way to an earlier leader, or from before this
   * broker knew the topic.
   */
  public boolean hasJustTakenOver() {
    return shared.clock().monotonicMs() - leadingSinceMs < TAKING_OVER_MS;
  }

  /** Whether the high watermark is sure to be at least what any earlier leader told clients. */
  public boolean hasSettledHighWatermark() {
    LeaderTerm leading = term;
    return leading != null && log.view().highWatermark() >= leading.startOffset();
  }

  /** Every replica holds what lies below. While one is out of sync, nothing is known. */
  public long heldByAllOffset() {
    long highWatermark = log.view().highWatermark();
    Placement now = placement;
    boolean areAllInSync = now.leadership().isr().size() == now.replicas().size();
    return !areAllInSync ? 0 : term != null ? highWatermark : reportedHeldByAllOffset;
  }

  /** Borrows a validated batch, and appends it if this broker still leads in {@code epoch}. */
  public Appended append(BatchView batch, Clearance clearance, int epoch, boolean needsMinIsr) {
    return append(() -> store(batch, clearance, epoch), epoch, needsMinIsr);
  }

  private Appended store(BatchView batch, Clearance clearance, int epoch) throws IOException {
    long endOffset = log.view().endOffset();
    Appended appended = log.append(batch, clearance, epoch, settings.log());
    if (appended.nextOffset() > endOffset) { // A retry succeeds too, and adds nothing.
      inflowRecords += batch.recordCount();
      inflowBytes += batch.sizeBytes();
    }
    return appended;
  }

  /**
   * What it has taken as the leader. Counting costs least here, under a lock that is held anyway.
   */
  public record Inflow(long records, long bytes) {}

  /** Since the last call. */
  public synchronized Inflow takeInflow() {
    var inflow = new Inflow(inflowRecords, inflowBytes);
    inflowRecords = 0;
    inflowBytes = 0;
    return inflow;
  }

  public Appended append(Marker marker, int epoch) {
    return append(() -> log.append(marker, epoch, settings.log()), epoch, true);
  }

  private interface Write {
    Appended run() throws IOException;
  }

  private Appended append(Write write, int epoch, boolean needsMinIsr) {
    Appended appended;
    try {
      synchronized (this) {
        LeaderTerm leading = termOf(epoch);
        if (leading == null) {
          return Appended.refused(NOT_LEADER_OR_FOLLOWER);
        }
        if (needsMinIsr && !leading.hasEnoughReplicas()) {
          return Appended.refused(NOT_ENOUGH_REPLICAS);
        }
        appended = write.run();
        commit(leading);
      }
    } catch (IOException e) {
      ErrorCode error = failure(e);
      if (shouldAbdicate(epoch)) {
        shared.onStateDue().run();
      }
      return Appended.refused(error);
    }
    flush.startIfDue();
    watchers.tell();
    return appended;
  }

  private synchronized boolean shouldAbdicate(int epoch) {
    LeaderTerm leading = termOf(epoch);
    return leading != null && leading.noteFailedWrite();
  }

  /** Notes what a follower holds, once its position has been found in the log of {@code epoch}. */
  public ErrorCode recordFetch(int epoch, FollowerPosition follower) {
    boolean isNews;
    boolean mayJoin;
    synchronized (this) {
      LeaderTerm leading = termOf(epoch);
      if (leading == null) {
        return NOT_LEADER_OR_FOLLOWER;
      }
      long nowMs = shared.clock().monotonicMs();
      boolean isStartAwaited = !leading.allStartAt(log.view().startOffset());
      ErrorCode error =
          leading.recordFetch(
              follower,
              shared.brokerEpochs().applyAsInt(follower.broker()),
              log.view().endOffset(),
              nowMs);
      if (error != NONE) {
        return error;
      }
      boolean isAnswer = leading.noteAnswer(follower.broker(), rollCalls.get());
      isNews = commit(leading) || isStartAwaited || isAnswer;
      mayJoin = leading.mayJoin(follower.broker(), log.view(), nowMs);
    }
    if (isNews) {
      watchers.tell();
    }
    if (mayJoin) {
      shared.onStateDue().run();
    }
    return NONE;
  }

  /** Completes once it has done the syncs that it owes as the last replica in sync. */
  public CompletableFuture<?> whenFlushedAsLeader() {
    return flush.whenIdle();
  }

  private void commitFlushed() {
    synchronized (this) {
      if (term != null) {
        commit(term);
      }
    }
    watchers.tell();
    if (leadership().hasHeirsOutOfSync()) {
      shared.onStateDue().run();
    }
  }

  private boolean commit(LeaderTerm leading) {
    leading.recordFlush(log.flushedOffset());
    return log.advanceHighWatermark(leading.committableOffset(log.view().endOffset()));
  }

  synchronized @Nullable IsrChange proposeIsr(Map<Integer, Registration> brokers) {
    LeaderTerm leading = term;
    return leading == null
        ? null
        : leading.propose(brokers, log.view(), shared.clock().monotonicMs());
  }

  /** For waiting on what was done in {@code epoch}. */
  public Assurance assurance(int epoch, long timeoutMs) {
    return new Assurance(this, epoch, timeoutMs);
  }

  /** When it rises, followers' fetches stop waiting, so that their next ones come. */
  public int rollCalls() {
    return rollCalls.get();
  }

  int callRoll() {
    int call = rollCalls.incrementAndGet();
    watchers.tell();
    return call;
  }

  /**
   * Moves the log's start up to a committed offset. It waits for the disk, and its result for the
   * ISR.
   */
  public CompletableFuture<ErrorCode> deleteRecordsBefore(long offset, long timeoutMs) {
    int epoch = leaderEpoch();
    ErrorCode error = checkLeader(ANY_EPOCH);
    if (error == NONE && settings.cleanup().compacts() && !settings.hasRetention()) {
      error = POLICY_VIOLATION;
    } else if (error == NONE && (offset < 0 || offset > log.view().highWatermark())) {
      error = OFFSET_OUT_OF_RANGE;
    }
    if (error != NONE) {
      return completedFuture(error);
    }
    try {
      log.upkeep().deleteRecordsBefore(offset);
    } catch (IOException e) {
      return completedFuture(failure(e));
    }
    watchers.tell();
    return await(epoch, timeoutMs, leading -> leading.allStartAt(offset) ? NONE : null);
  }

  /** A wait ends with its term, even if the same offsets are later reached under another leader. */
  CompletableFuture<ErrorCode> await(
      int epoch, long timeoutMs, Function<LeaderTerm, @Nullable ErrorCode> outcome) {
    return watchers.await(
        () -> {
          synchronized (this) {
            LeaderTerm leading = termOf(epoch);
            return leading == null ? NOT_LEADER_OR_FOLLOWER : outcome.apply(leading);
          }
        },
        shared.clock(),
        timeoutMs,
        () -> REQUEST_TIMED_OUT);
  }

  /** Changes the log under the lock, and returns false if it no longer follows in {@code epoch}. */
  public synchronized boolean whileFollowing(int epoch, Upkeep.Task change) throws IOException {
    boolean isFollowing = !hasResigned && leaderEpoch() == epoch && repair.isDone();
    if (isFollowing) {
      change.run();
    }
    return isFollowing;
  }

  /**
   * Call it within {@link #whileFollowing}. Until the work is done, it neither follows nor leads.
   */
  public synchronized void pauseFor(CompletableFuture<Void> work) {
    repair = work;
    unpaused =
        work.whenComplete(
            (done, failure) -> {
              synchronized (this) {
                takeRole();
              }
              flush.startIfDue();
              watchers.tell();
              shared.onStateDue().run();
            });
  }

  /** By then it has taken up its role. It takes no lock, as fetchers call it under theirs. */
  public CompletableFuture<Void> whenUnpaused() {
    return unpaused;
  }

  public void noteHeldByAll(long offset) {
    reportedHeldByAllOffset = offset;
  }

  /** Only a replica that is catching up is throttled, or acknowledgements would be. */
  public boolean throttlesSendingTo(int follower) {
    return !leadership().isr().contains(follower) && isAmong(settings.throttledLeaders());
  }

  public boolean throttlesReceiving() {
    return !leadership().isr().contains(shared.settings().brokerId())
        && isAmong(settings.throttledFollowers());
  }

  private boolean isAmong(Set<String> replicas) {
    return replicas.contains("*")
        || replicas.contains(name().partition() + ":" + shared.settings().brokerId());
  }

  /** Reports a failed read or write, though not each of a flood, and gives the client's error. */
  public ErrorCode failure(IOException cause) {
    if (term == null) {
      return NOT_LEADER_OR_FOLLOWER; // The files went with the role.
    }
    if (complaints.isDue()) {
      LOG.error("Storage failed for {}: {}", name(), cause.toString());
    }
    return KAFKA_STORAGE_ERROR;
  }
}
