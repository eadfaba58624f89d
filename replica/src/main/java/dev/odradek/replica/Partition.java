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

import dev.odradek.log.AppendResult;
import dev.odradek.log.LogMaintenance;
import dev.odradek.log.PartitionLog;
import dev.odradek.log.store.TopicIdPartition;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.ChangeListeners;
import dev.odradek.platform.Clock;
import dev.odradek.platform.LogRateLimiter;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.TxnMarker;
import dev.odradek.protocol.record.VerificationGuard;
import java.io.IOException;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This broker's replica of one partition: its log and its role as leader or follower.
 *
 * <p>One lock covers appends, changes of role and the {@link LeaderState}, so a record is only ever
 * appended in the leader epoch that was checked for it. Readers take no lock, and listeners are
 * notified after it is released.
 *
 * <p>The rules of replication are in classes of their own: {@link IsrExpansion}, {@link IsrShrink},
 * {@link LeaderState} for the high watermark, {@link LeaderEpochTruncation}, {@link
 * LeadershipCheck}, {@link HeldByAllOffset} and {@link FollowerState}.
 */
public final class Partition {
  /** The leader epoch of a client that does not know it. It passes every epoch check. */
  public static final int ANY_EPOCH = -1;

  private static final Logger LOG = LoggerFactory.getLogger(Partition.class);

  /** Twice the default request timeout of most producers. */
  private static final long NEW_LEADER_PERIOD_MS = 60_000;

  /**
   * What all of a broker's partitions share.
   *
   * @param brokerEpochs the epoch of each broker, in a snapshot that has been applied to every
   *     partition
   * @param requestIsrCheck asks the {@link IsrChangeWriter} to check for ISR changes soon
   */
  record Shared(
      ReplicaConfig config, Clock clock, IntUnaryOperator brokerEpochs, Runnable requestIsrCheck) {}

  private final TopicIdPartition name;
  private final PartitionLog log;
  private final Shared shared;
  private final ChangeListeners changeListeners = new ChangeListeners();
  private final AtomicInteger leadershipCheckRound = new AtomicInteger();
  private final HeldByAllOffset heldByAllOffset = new HeldByAllOffset();
  private final FollowerState followerState = new FollowerState();
  private final LogRateLimiter errorLogLimiter;
  private final SoleLeaderFlusher flusher;
  private volatile PartitionConfig config;
  private volatile PartitionRegistration registration;
  private volatile @Nullable LeaderState leaderState;
  private volatile CompletableFuture<Void> pendingTruncation = completedFuture(null);
  private volatile CompletableFuture<Void> resumed = pendingTruncation;
  private volatile long leadingSinceMs;
  private boolean isStopped;
  private AppendCounts appendCounts = new AppendCounts();

  Partition(
      TopicIdPartition name,
      PartitionLog log,
      PartitionRegistration registration,
      PartitionConfig config,
      Shared shared) {
    this.name = name;
    this.log = log;
    this.registration = registration;
    this.config = config;
    this.shared = shared;
    errorLogLimiter = new LogRateLimiter(shared.clock());
    flusher =
        new SoleLeaderFlusher(
            log,
            shared.clock(),
            () -> leaderState != null && this.registration.isIsrDownToOne(),
            this::onFlushed);
  }

  public TopicPartition name() {
    return name.partition();
  }

  public Uuid topicId() {
    return name.topicId();
  }

  int brokerId() {
    return shared.config().brokerId();
  }

  public PartitionConfig config() {
    return config;
  }

  public LeaderAndIsr leaderAndIsr() {
    return registration.leaderAndIsr();
  }

  public int leaderEpoch() {
    return leaderAndIsr().leaderEpoch();
  }

  /** Returns the log, for reading. Appends go through the partition. */
  public PartitionLog log() {
    return log;
  }

  /**
   * Returns the listeners for changes. They run on whichever thread moves the log's offsets or
   * changes the role.
   */
  public ChangeListeners changeListeners() {
    return changeListeners;
  }

  /** Applies a snapshot, which may make this replica the leader or a follower. */
  void applyMetadata(PartitionRegistration nextRegistration, PartitionConfig nextConfig) {
    synchronized (this) {
      registration = nextRegistration;
      config = nextConfig;
      updateRole();
    }
    flusher.flushIfNeeded();
    changeListeners.notifyListeners();
  }

  private void updateRole() {
    LeaderState next = leaderState;
    if (leaderAndIsr().leader() != brokerId() || isStopped || !pendingTruncation.isDone()) {
      leaderState = null;
      return;
    }
    if (next == null || next.leaderEpoch() != leaderEpoch()) {
      log.assignEpochStartOffset(leaderEpoch());
      leadingSinceMs = shared.clock().monotonicMs();
      next =
          new LeaderState(
              shared.config(),
              registration,
              log.view().logEndOffset(),
              shared.clock().monotonicMs());
    }
    next.update(registration, config.minIsr());
    maybeAdvanceHighWatermark(next);
    leaderState = next;
  }

  /** Stops the replica for good: it neither leads nor follows again. */
  void stop() {
    synchronized (this) {
      isStopped = true;
      leaderState = null;
      followerState.forgetMatch();
    }
    changeListeners.notifyListeners();
  }

  /**
   * Returns NONE if this broker leads the partition in the client's leader epoch, and otherwise the
   * error for the client.
   */
  public ErrorCode checkLeader(int clientEpoch) {
    int epoch = leaderEpoch();
    if (clientEpoch != ANY_EPOCH && clientEpoch != epoch) {
      return clientEpoch < epoch ? FENCED_LEADER_EPOCH : UNKNOWN_LEADER_EPOCH;
    }
    return leaderStateIn(epoch) == null ? NOT_LEADER_OR_FOLLOWER : NONE;
  }

  /** Is like {@link #checkLeader}, but also accepts a follower that may serve consumers. */
  public ErrorCode checkReadable(int clientEpoch) {
    int epoch = leaderEpoch();
    ErrorCode error = checkLeader(clientEpoch);
    return error == NOT_LEADER_OR_FOLLOWER && followerState.matchesLeaderOf(epoch) ? NONE : error;
  }

  public FollowerState followerState() {
    return followerState;
  }

  /** Returns true if the broker is another one that has a replica of the partition. */
  public boolean hasRemoteReplica(int broker) {
    return broker != brokerId() && registration.replicas().contains(broker);
  }

  /** See {@link LeaderState#preferredReadReplica}. */
  public synchronized OptionalInt preferredReadReplica(Set<Integer> candidates, long offset) {
    LeaderState leader = leaderState;
    return leader == null ? OptionalInt.empty() : leader.preferredReadReplica(candidates, offset);
  }

  private @Nullable LeaderState leaderStateIn(int epoch) {
    LeaderState leader = leaderState;
    return leader != null && leader.leaderEpoch() == epoch ? leader : null;
  }

  /**
   * Returns true if producers may still have requests in flight to an earlier leader, or from
   * before this broker knew the topic.
   */
  public boolean isNewLeader() {
    return shared.clock().monotonicMs() - leadingSinceMs < NEW_LEADER_PERIOD_MS;
  }

  /**
   * Returns true if the high watermark has reached the start of this leader epoch. Until then it
   * may be lower than what an earlier leader told clients.
   */
  public boolean hasHighWatermarkReachedEpochStart() {
    LeaderState leader = leaderState;
    return leader != null && log.view().highWatermark() >= leader.epochStartOffset();
  }

  /** Returns the offset below which every replica holds the log. See {@link HeldByAllOffset}. */
  public long heldByAllOffset() {
    long highWatermark = log.view().highWatermark();
    return heldByAllOffset.get(highWatermark, registration, leaderState != null);
  }

  /** Records, on a follower, the held-by-all offset that the leader has sent. */
  public void updateHeldByAllOffset(long offset) {
    heldByAllOffset.updateFromLeader(offset);
  }

  /** Borrows a validated batch, and appends it if this broker still leads in {@code epoch}. */
  public AppendResult append(
      BatchView batch, VerificationGuard verificationGuard, int epoch, boolean needsMinIsr) {
    return append(() -> appendBatch(batch, verificationGuard, epoch), epoch, needsMinIsr);
  }

  private AppendResult appendBatch(BatchView batch, VerificationGuard verificationGuard, int epoch)
      throws IOException {
    long endOffset = log.view().logEndOffset();
    AppendResult appended = log.append(batch, verificationGuard, epoch, config.log());
    // A duplicate of an earlier batch succeeds too, but appends nothing.
    if (appended.nextOffset() > endOffset) {
      appendCounts.add(batch);
    }
    return appended;
  }

  /** Returns the counts since the previous call. */
  public synchronized AppendCounts drainAppendCounts() {
    AppendCounts counts = appendCounts;
    appendCounts = new AppendCounts();
    return counts;
  }

  public AppendResult append(TxnMarker marker, int epoch) {
    return append(() -> log.append(marker, epoch, config.log()), epoch, true);
  }

  private interface LogAppend {
    AppendResult run() throws IOException;
  }

  private AppendResult append(LogAppend logAppend, int epoch, boolean needsMinIsr) {
    AppendResult appended;
    try {
      synchronized (this) {
        LeaderState leader = leaderStateIn(epoch);
        if (leader == null) {
          return AppendResult.rejected(NOT_LEADER_OR_FOLLOWER);
        }
        if (needsMinIsr && !leader.hasMinIsr()) {
          return AppendResult.rejected(NOT_ENOUGH_REPLICAS);
        }
        appended = logAppend.run();
        maybeAdvanceHighWatermark(leader);
      }
    } catch (IOException e) {
      ErrorCode error = storageError(e);
      if (shouldResignAfterFailedWrite(epoch)) {
        shared.requestIsrCheck().run();
      }
      return AppendResult.rejected(error);
    }
    flusher.flushIfNeeded();
    changeListeners.notifyListeners();
    return appended;
  }

  private synchronized boolean shouldResignAfterFailedWrite(int epoch) {
    LeaderState leader = leaderStateIn(epoch);
    return leader != null && leader.recordFailedWrite();
  }

  /**
   * Records a follower's position, which may advance the high watermark or start an ISR expansion.
   * The caller has checked that the position does not diverge from the log of {@code epoch}.
   */
  public ErrorCode recordFetch(int epoch, FollowerPosition follower) {
    boolean shouldNotify;
    boolean canJoinIsr;
    synchronized (this) {
      LeaderState leader = leaderStateIn(epoch);
      if (leader == null) {
        return NOT_LEADER_OR_FOLLOWER;
      }
      long nowMs = shared.clock().monotonicMs();
      // A DeleteRecords request may be waiting for this follower's log start offset.
      boolean isLogStartAwaited = !leader.hasIsrReachedLogStart(log.view().logStartOffset());
      ErrorCode error =
          leader.recordFetch(
              follower,
              shared.brokerEpochs().applyAsInt(follower.brokerId()),
              log.view().logEndOffset(),
              nowMs);
      if (error != NONE) {
        return error;
      }
      boolean isNewConfirmation =
          leader.recordConfirmation(follower.brokerId(), leadershipCheckRound.get());
      shouldNotify = maybeAdvanceHighWatermark(leader) || isLogStartAwaited || isNewConfirmation;
      canJoinIsr = leader.canJoinIsr(follower.brokerId(), log.view(), nowMs);
    }
    if (shouldNotify) {
      changeListeners.notifyListeners();
    }
    if (canJoinIsr) {
      shared.requestIsrCheck().run();
    }
    return NONE;
  }

  /**
   * Completes once the flushes that the leader has started as the only replica in the ISR are over.
   */
  public CompletableFuture<?> whenFlushedAsLeader() {
    return flusher.whenIdle();
  }

  private void onFlushed() {
    synchronized (this) {
      if (leaderState != null) {
        maybeAdvanceHighWatermark(leaderState);
      }
    }
    changeListeners.notifyListeners();
    if (leaderAndIsr().hasCandidatesOutsideIsr()) {
      shared.requestIsrCheck().run();
    }
  }

  private boolean maybeAdvanceHighWatermark(LeaderState leader) {
    leader.recordFlush(log.flushedOffset());
    return log.advanceHighWatermark(leader.committableOffset(log.view().logEndOffset()));
  }

  synchronized @Nullable IsrChange proposeIsrChange(Map<Integer, BrokerRegistration> brokers) {
    LeaderState leader = leaderState;
    return leader == null
        ? null
        : leader.proposeIsrChange(brokers, log.view(), shared.clock().monotonicMs());
  }

  /** Returns the waits for what was appended in leader epoch {@code epoch}. */
  public ReplicationWait replicationWait(int epoch, long timeoutMs) {
    return new ReplicationWait(this, epoch, timeoutMs);
  }

  /**
   * Returns the number of the latest round of the {@link LeadershipCheck}. When it rises,
   * followers' waiting fetches complete, so that their next ones arrive.
   */
  public int leadershipCheckRound() {
    return leadershipCheckRound.get();
  }

  int startLeadershipCheckRound() {
    int round = leadershipCheckRound.incrementAndGet();
    changeListeners.notifyListeners();
    return round;
  }

  /**
   * Advances the log start offset to a committed offset. The call blocks on the disk, and the
   * future completes once the whole ISR has followed.
   */
  public CompletableFuture<ErrorCode> deleteRecordsBefore(long offset, long timeoutMs) {
    int epoch = leaderEpoch();
    ErrorCode error = checkLeader(ANY_EPOCH);
    if (error == NONE && config.cleanup().compacts() && !config.hasRetention()) {
      error = POLICY_VIOLATION;
    } else if (error == NONE && (offset < 0 || offset > log.view().highWatermark())) {
      error = OFFSET_OUT_OF_RANGE;
    }
    if (error != NONE) {
      return completedFuture(error);
    }
    try {
      deleteFromLog(offset);
    } catch (IOException e) {
      return completedFuture(storageError(e));
    }
    changeListeners.notifyListeners();
    return await(epoch, timeoutMs, leader -> leader.hasIsrReachedLogStart(offset) ? NONE : null);
  }

  /** Durably advances this replica's own log start offset. It blocks on the disk. */
  public void deleteFromLog(long offset) throws IOException {
    if (name().topic().equals(Topic.SHARE_GROUP_STATE)) {
      log.maintenance().deleteSupersededRecordsBefore(offset);
    } else {
      log.maintenance().deleteRecordsBefore(offset);
    }
  }

  /**
   * Waits until {@code outcome} is not null. The wait fails when the leader epoch ends, because the
   * same offsets may later hold another leader's records.
   */
  CompletableFuture<ErrorCode> await(
      int epoch, long timeoutMs, Function<LeaderState, @Nullable ErrorCode> outcome) {
    return changeListeners.await(
        () -> {
          synchronized (this) {
            LeaderState leader = leaderStateIn(epoch);
            return leader == null ? NOT_LEADER_OR_FOLLOWER : outcome.apply(leader);
          }
        },
        shared.clock(),
        timeoutMs,
        () -> REQUEST_TIMED_OUT);
  }

  /**
   * Runs a follower's change to the log under the lock. Returns false, without running it, if the
   * replica is stopped, paused or no longer in leader epoch {@code epoch}.
   */
  public synchronized boolean whileFollowing(int epoch, LogMaintenance.Task change)
      throws IOException {
    boolean isFollowing = !isStopped && leaderEpoch() == epoch && pendingTruncation.isDone();
    if (isFollowing) {
      change.run();
    }
    return isFollowing;
  }

  /**
   * Keeps the replica from following or leading until {@code work}, such as a truncation, is done.
   * Call it within {@link #whileFollowing}.
   */
  public synchronized void pauseFor(CompletableFuture<Void> work) {
    followerState.forgetMatch();
    pendingTruncation = work;
    resumed =
        work.whenComplete(
            (done, failure) -> {
              synchronized (this) {
                updateRole();
              }
              flusher.flushIfNeeded();
              changeListeners.notifyListeners();
              shared.requestIsrCheck().run();
            });
  }

  /**
   * Completes once any pause is over and the replica has taken up its role. It takes no lock,
   * because fetchers call it under theirs.
   */
  public CompletableFuture<Void> whenResumed() {
    return resumed;
  }

  /** Logs a failed read or write, at a limited rate, and returns the error for the client. */
  public ErrorCode storageError(IOException cause) {
    if (checkReadable(ANY_EPOCH) != NONE) {
      // The files were closed or truncated because the role changed.
      return NOT_LEADER_OR_FOLLOWER;
    }
    if (errorLogLimiter.tryAcquire()) {
      LOG.error("Storage failed for {}: {}", name(), cause.toString());
    }
    return KAFKA_STORAGE_ERROR;
  }
}
