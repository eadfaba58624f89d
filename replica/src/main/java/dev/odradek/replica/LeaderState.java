package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.BROKER_ID_NOT_REGISTERED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.STALE_BROKER_EPOCH;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.controller.LeaderElection;
import dev.odradek.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a leader knows during one leader epoch. It has no lock, clock or I/O of its own. */
final class LeaderState {
  private final int leaderId;
  private final int leaderEpoch;
  private final long epochStartOffset;
  private final long lagMaxMs;
  private final Map<Integer, FollowerProgress> followers = new HashMap<>();

  /**
   * Followers that were put forward for the ISR at the present version. The store may have taken
   * any of those writes without our hearing of it, and they could then be elected, so they count.
   */
  private final Set<Integer> proposed = new HashSet<>();

  private PartitionRegistration partitionRegistration;

  /** For each follower, the last roll call that had been made when it fetched. */
  private final Map<Integer, Integer> confirmedRounds = new HashMap<>();

  private int minIsr;
  private int minIsrWithoutFlush;
  private long flushedOffset;
  private boolean cannotWrite;

  LeaderState(
      ReplicaConfig config,
      PartitionRegistration partitionRegistration,
      long epochStartOffset,
      long nowMs) {
    leaderId = config.brokerId();
    lagMaxMs = config.lagMaxMs();
    leaderEpoch = partitionRegistration.leaderAndIsr().leaderEpoch();
    this.epochStartOffset = epochStartOffset;
    this.partitionRegistration = partitionRegistration;
    for (int member : partitionRegistration.leaderAndIsr().isr()) {
      followers.put(member, new FollowerProgress(member, nowMs));
    }
  }

  void update(PartitionRegistration next, int configuredMinIsr) {
    if (next.stateVersion() != partitionRegistration.stateVersion()) {
      proposed.clear();
    }
    partitionRegistration = next;
    minIsr = next.effectiveMinIsr(configuredMinIsr);
    minIsrWithoutFlush = next.minIsrWithoutFlush(configuredMinIsr);
  }

  int leaderEpoch() {
    return leaderEpoch;
  }

  /** The log's end when the term began. */
  long epochStartOffset() {
    return epochStartOffset;
  }

  private List<Integer> isr() {
    return partitionRegistration.leaderAndIsr().isr();
  }

  boolean hasMinIsr() {
    return isr().size() >= minIsr;
  }

  /**
   * Refuses a broker that is no follower, and a fetch from an earlier life of one that is. It also
   * refuses a life that it has yet to hear of: that may have left the ISR, and put its end on
   * record.
   */
  ErrorCode recordFetch(
      FollowerPosition position, int knownBrokerEpoch, long leaderEndOffset, long nowMs) {
    if (position.brokerId() == leaderId
        || !partitionRegistration.replicas().contains(position.brokerId())) {
      return NOT_LEADER_OR_FOLLOWER;
    }
    if (position.brokerEpoch() > knownBrokerEpoch) {
      return BROKER_ID_NOT_REGISTERED;
    }
    FollowerProgress progress = progressOf(position.brokerId());
    if (position.brokerEpoch() < progress.position().brokerEpoch()) {
      return STALE_BROKER_EPOCH;
    }
    progress.recordFetch(position, leaderEndOffset, nowMs);
    return NONE;
  }

  /** The leader's own log survives a power cut below {@code offset}. */
  void recordFlush(long offset) {
    flushedOffset = offset;
  }

  /** Returns whether that is news. */
  boolean recordConfirmation(int broker, int round) {
    return requireNonNullElse(confirmedRounds.put(broker, round), 0) != round;
  }

  /** All who could have been elected in this one's place, that is. */
  boolean haveAllConfirmed(int round) {
    return partitionRegistration.replicas().stream()
        .filter(
            id ->
                id != leaderId
                    && (partitionRegistration.leaderAndIsr().isCandidate(id)
                        || proposed.contains(id)))
        .allMatch(id -> confirmedRounds.getOrDefault(id, 0) >= round);
  }

  private FollowerProgress progressOf(int broker) {
    return followers.computeIfAbsent(
        broker, id -> new FollowerProgress(id, FollowerProgress.NEVER));
  }

  /**
   * Everything below this offset is on every replica that could be elected and, if the leader is
   * the last of several, on its disk.
   */
  long committableOffset(long leaderEndOffset) {
    if (!hasMinIsr() || partitionRegistration.leaderAndIsr().hasCandidatesOutsideIsr()) {
      return 0;
    }
    long offset =
        partitionRegistration.isIsrDownToOne()
            ? Math.min(leaderEndOffset, flushedOffset)
            : leaderEndOffset;
    for (int replica : partitionRegistration.replicas()) {
      if (replica != leaderId && (isr().contains(replica) || proposed.contains(replica))) {
        offset = Math.min(offset, progressOf(replica).position().logEndOffset());
      }
    }
    return offset;
  }

  /** Whether every replica that is in sync has given up what lies below {@code offset}. */
  boolean hasIsrReachedLogStart(long offset) {
    return isr().stream()
        .allMatch(id -> id == leaderId || progressOf(id).position().logStartOffset() >= offset);
  }

  /**
   * It has to hold what is committed, what an earlier leader may have committed, and nothing older.
   */
  boolean canJoinIsr(int broker, LogView log, long nowMs) {
    if (isr().contains(broker)) {
      return false;
    }
    FollowerProgress progress = progressOf(broker);
    return progress.position().logEndOffset() >= Math.max(log.highWatermark(), epochStartOffset)
        && progress.position().logStartOffset() >= log.logStartOffset()
        && progress.lagMs(nowMs) <= lagMaxMs;
  }

  private boolean isLagging(int broker, LogView log, long nowMs) {
    FollowerProgress progress = progressOf(broker);
    return broker != leaderId
        && progress.position().logEndOffset() < log.logEndOffset()
        && progress.lagMs(nowMs) > lagMaxMs;
  }

  /**
   * Whether the leader needs no other replica for what is committed. That is settled only once the
   * stored ISR has come down to it, as until then more can be committed with no sync.
   */
  private boolean hasFlushedAllCommitted(LogView log) {
    return partitionRegistration.isIsrDownToOne()
        && flushedOffset >= Math.max(log.highWatermark(), epochStartOffset);
  }

  /** Returns whether another replica could do better. */
  boolean recordFailedWrite() {
    cannotWrite = isr().size() > 1;
    return cannotWrite;
  }

  /** The write that the partition's state needs, if any. Its newcomers count from now on. */
  @Nullable IsrChange proposeIsrChange(
      Map<Integer, BrokerRegistration> brokers, LogView log, long nowMs) {
    if (cannotWrite && isr().size() > 1) {
      return new IsrChange(
          partitionRegistration,
          LeaderElection.afterLeaderResigns(
              partitionRegistration.leaderAndIsr(), minIsrWithoutFlush),
          List.of());
    }
    List<BrokerRegistration> addedBrokers = new ArrayList<>(0);
    List<Integer> isr = new ArrayList<>();
    for (int replica : partitionRegistration.replicas()) {
      BrokerRegistration broker = brokers.get(replica);
      boolean joins =
          broker != null
              && !broker.isShuttingDown()
              && broker.epoch() == progressOf(replica).position().brokerEpoch()
              && canJoinIsr(replica, log, nowMs);
      if (joins) {
        addedBrokers.add(broker);
      }
      if (joins || (isr().contains(replica) && !isLagging(replica, log, nowMs))) {
        isr.add(replica);
      }
    }
    LeaderAndIsr current = partitionRegistration.leaderAndIsr();
    LeaderAndIsr next =
        LeaderElection.withIsr(
            current,
            addedBrokers.isEmpty() && isr.size() == isr().size() ? isr() : isr,
            minIsrWithoutFlush);
    if (isr.size() >= minIsrWithoutFlush || (isr.size() >= minIsr && hasFlushedAllCommitted(log))) {
      next = new LeaderAndIsr(leaderId, leaderEpoch, next.isr(), List.of(), Map.of());
    }
    // Only moving the version settles an earlier proposal, so it is moved even if nothing else is.
    if (!next.differsFrom(current) && proposed.isEmpty()) {
      return null;
    }
    addedBrokers.forEach(broker -> proposed.add(broker.id()));
    return new IsrChange(partitionRegistration, next, addedBrokers);
  }
}
