package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.BROKER_ID_NOT_REGISTERED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.STALE_BROKER_EPOCH;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.log.LogView;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.controller.Succession;
import dev.odradek.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a leader knows during one leader epoch. It has no lock, clock or I/O of its own. */
final class LeaderTerm {
  private final int self;
  private final int epoch;
  private final long startOffset;
  private final long lagMaxMs;
  private final Map<Integer, FollowerProgress> followers = new HashMap<>();

  /**
   * Followers that were put forward for the ISR at the present version. The store may have taken
   * any of those writes without our hearing of it, and they could then be elected, so they count.
   */
  private final Set<Integer> proposed = new HashSet<>();

  private Placement placement;

  /** For each follower, the last roll call that had been made when it fetched. */
  private final Map<Integer, Integer> answeredCalls = new HashMap<>();

  private int minIsr;
  private int minIsrInMemory;
  private long flushedOffset;
  private boolean cannotWrite;

  LeaderTerm(ReplicaSettings settings, Placement placement, long startOffset, long nowMs) {
    self = settings.brokerId();
    lagMaxMs = settings.lagMaxMs();
    epoch = placement.leadership().epoch();
    this.startOffset = startOffset;
    this.placement = placement;
    for (int member : placement.leadership().isr()) {
      followers.put(member, new FollowerProgress(member, nowMs));
    }
  }

  void update(Placement next, int configuredMinIsr) {
    if (next.version() != placement.version()) {
      proposed.clear();
    }
    placement = next;
    minIsr = next.minIsr(configuredMinIsr);
    minIsrInMemory = next.minIsrInMemory(configuredMinIsr);
  }

  int epoch() {
    return epoch;
  }

  /** The log's end when the term began. */
  long startOffset() {
    return startOffset;
  }

  private List<Integer> isr() {
    return placement.leadership().isr();
  }

  boolean hasEnoughReplicas() {
    return isr().size() >= minIsr;
  }

  /**
   * Refuses a broker that is no follower, and a fetch from an earlier life of one that is. It also
   * refuses a life that it has yet to hear of: that may have left the ISR, and put its end on
   * record.
   */
  ErrorCode recordFetch(FollowerPosition at, int knownBrokerEpoch, long ownEndOffset, long nowMs) {
    if (at.broker() == self || !placement.replicas().contains(at.broker())) {
      return NOT_LEADER_OR_FOLLOWER;
    }
    if (at.brokerEpoch() > knownBrokerEpoch) {
      return BROKER_ID_NOT_REGISTERED;
    }
    FollowerProgress progress = progressOf(at.broker());
    if (at.brokerEpoch() < progress.position().brokerEpoch()) {
      return STALE_BROKER_EPOCH;
    }
    progress.recordFetch(at, ownEndOffset, nowMs);
    return NONE;
  }

  /** The leader's own log survives a power cut below {@code offset}. */
  void recordFlush(long offset) {
    flushedOffset = offset;
  }

  /** Returns whether that is news. */
  boolean noteAnswer(int broker, int rollCall) {
    return requireNonNullElse(answeredCalls.put(broker, rollCall), 0) != rollCall;
  }

  /** All who could have been elected in this one's place, that is. */
  boolean haveAllAnswered(int rollCall) {
    return placement.replicas().stream()
        .filter(id -> id != self && (placement.leadership().names(id) || proposed.contains(id)))
        .allMatch(id -> answeredCalls.getOrDefault(id, 0) >= rollCall);
  }

  private FollowerProgress progressOf(int broker) {
    return followers.computeIfAbsent(
        broker, id -> new FollowerProgress(id, FollowerProgress.NEVER));
  }

  /**
   * Everything below this offset is on every replica that could be elected and, if the leader is
   * the last of several, on its disk.
   */
  long committableOffset(long ownEndOffset) {
    if (!hasEnoughReplicas() || placement.leadership().hasHeirsOutOfSync()) {
      return 0;
    }
    long offset = placement.hasLoneIsr() ? Math.min(ownEndOffset, flushedOffset) : ownEndOffset;
    for (int replica : placement.replicas()) {
      if (replica != self && (isr().contains(replica) || proposed.contains(replica))) {
        offset = Math.min(offset, progressOf(replica).position().endOffset());
      }
    }
    return offset;
  }

  /** Whether every replica that is in sync has given up what lies below {@code offset}. */
  boolean allStartAt(long offset) {
    return isr().stream()
        .allMatch(id -> id == self || progressOf(id).position().startOffset() >= offset);
  }

  /**
   * It has to hold what is committed, what an earlier leader may have committed, and nothing older.
   */
  boolean mayJoin(int broker, LogView log, long nowMs) {
    if (isr().contains(broker)) {
      return false;
    }
    FollowerProgress progress = progressOf(broker);
    return progress.position().endOffset() >= Math.max(log.highWatermark(), startOffset)
        && progress.position().startOffset() >= log.startOffset()
        && progress.lagMs(nowMs) <= lagMaxMs;
  }

  private boolean isLagging(int broker, LogView log, long nowMs) {
    FollowerProgress progress = progressOf(broker);
    return broker != self
        && progress.position().endOffset() < log.endOffset()
        && progress.lagMs(nowMs) > lagMaxMs;
  }

  /**
   * Whether the leader needs no other replica for what is committed. That is settled only once the
   * stored ISR has come down to it, as until then more can be committed with no sync.
   */
  private boolean holdsAllOnDisk(LogView log) {
    return placement.hasLoneIsr() && flushedOffset >= Math.max(log.highWatermark(), startOffset);
  }

  /** Returns whether another replica could do better. */
  boolean noteFailedWrite() {
    cannotWrite = isr().size() > 1;
    return cannotWrite;
  }

  /** The write that the partition's state needs, if any. Its newcomers count from now on. */
  @Nullable IsrChange propose(Map<Integer, Registration> brokers, LogView log, long nowMs) {
    if (cannotWrite && isr().size() > 1) {
      return new IsrChange(
          placement, Succession.afterAbdication(placement.leadership(), minIsrInMemory), List.of());
    }
    List<Registration> joiners = new ArrayList<>(0);
    List<Integer> isr = new ArrayList<>();
    for (int replica : placement.replicas()) {
      Registration broker = brokers.get(replica);
      boolean joins =
          broker != null
              && !broker.isStopping()
              && broker.epoch() == progressOf(replica).position().brokerEpoch()
              && mayJoin(replica, log, nowMs);
      if (joins) {
        joiners.add(broker);
      }
      if (joins || (isr().contains(replica) && !isLagging(replica, log, nowMs))) {
        isr.add(replica);
      }
    }
    Leadership now = placement.leadership();
    Leadership next =
        Succession.withIsr(
            now, joiners.isEmpty() && isr.size() == isr().size() ? isr() : isr, minIsrInMemory);
    if (isr.size() >= minIsrInMemory || (isr.size() >= minIsr && holdsAllOnDisk(log))) {
      next = new Leadership(self, epoch, next.isr(), List.of(), Map.of());
    }
    // Only moving the version settles an earlier proposal, so it is moved even if nothing else is.
    if (!next.differsFrom(now) && proposed.isEmpty()) {
      return null;
    }
    joiners.forEach(broker -> proposed.add(broker.id()));
    return new IsrChange(placement, next, joiners);
  }
}
