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
  private static final long NEVER = Long.MIN_VALUE / 2;

  /** A follower's last fetch, the leader's end at that time, and when it last had all there was. */
  private record Progress(
      FollowerPosition at, long fetchedMs, long leaderEndOffset, long caughtUpMs) {}

  private final int self;
  private final int epoch;
  private final long startOffset;
  private final long lagMaxMs;
  private final Map<Integer, Progress> followers = new HashMap<>();

  /**
   * Followers that were put forward for the ISR at the present version. The store may have taken
   * any of those writes without our hearing of it, and they could then be elected, so they count.
   */
  private final Set<Integer> proposed = new HashSet<>();

  private Placement placement;

  /** For each follower, the last roll call that had been made when it fetched. */
  private final Map<Integer, Integer> answeredCalls = new HashMap<>();

  private int minIsr;
  private boolean cannotWrite;

  LeaderTerm(ReplicaSettings settings, Placement placement, long startOffset, long nowMs) {
    self = settings.brokerId();
    lagMaxMs = settings.lagMaxMs();
    epoch = placement.leadership().epoch();
    this.startOffset = startOffset;
    this.placement = placement;
    for (int member : placement.leadership().isr()) {
      followers.put(
          member, new Progress(new FollowerPosition(member, -1, 0, -1), nowMs, startOffset, nowMs));
    }
  }

  void update(Placement next, int configuredMinIsr) {
    if (next.version() != placement.version()) {
      proposed.clear();
    }
    placement = next;
    minIsr = next.minIsr(configuredMinIsr);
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
    Progress last = progressOf(at.broker());
    if (at.brokerEpoch() > knownBrokerEpoch) {
      return BROKER_ID_NOT_REGISTERED;
    }
    if (at.brokerEpoch() < last.at().brokerEpoch()) {
      return STALE_BROKER_EPOCH;
    }
    // Under a steady load a follower is never at the end, but it reaches where the end last was.
    long caughtUpMs =
        at.endOffset() >= ownEndOffset
            ? nowMs
            : at.endOffset() >= last.leaderEndOffset()
                ? Math.max(last.caughtUpMs(), last.fetchedMs())
                : last.caughtUpMs();
    followers.put(at.broker(), new Progress(at, nowMs, ownEndOffset, caughtUpMs));
    return NONE;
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

  private Progress progressOf(int broker) {
    Progress known = followers.get(broker);
    return known != null
        ? known
        : new Progress(new FollowerPosition(broker, -1, 0, -1), NEVER, Long.MAX_VALUE, NEVER);
  }

  /** Everything below this offset is on every replica that could be elected. */
  long committableOffset(long ownEndOffset) {
    if (!hasEnoughReplicas() || placement.leadership().hasHeirsOutOfSync()) {
      return 0;
    }
    long offset = ownEndOffset;
    for (int replica : placement.replicas()) {
      if (replica != self && (isr().contains(replica) || proposed.contains(replica))) {
        offset = Math.min(offset, progressOf(replica).at().endOffset());
      }
    }
    return offset;
  }

  /** Whether every replica that is in sync has given up what lies below {@code offset}. */
  boolean allStartAt(long offset) {
    return isr().stream().allMatch(id -> id == self || progressOf(id).at().startOffset() >= offset);
  }

  /**
   * It has to hold what is committed, what an earlier leader may have committed, and nothing older.
   */
  boolean mayJoin(int broker, LogView log, long nowMs) {
    if (isr().contains(broker)) {
      return false;
    }
    Progress progress = progressOf(broker);
    return progress.at().endOffset() >= Math.max(log.highWatermark(), startOffset)
        && progress.at().startOffset() >= log.startOffset()
        && nowMs - progress.caughtUpMs() <= lagMaxMs;
  }

  private boolean isLagging(int broker, LogView log, long nowMs) {
    Progress progress = progressOf(broker);
    return broker != self
        && progress.at().endOffset() < log.endOffset()
        && nowMs - progress.caughtUpMs() > lagMaxMs;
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
          placement, Succession.afterAbdication(placement.leadership(), minIsr), List.of());
    }
    List<Registration> joiners = new ArrayList<>(0);
    List<Integer> isr = new ArrayList<>();
    for (int replica : placement.replicas()) {
      Registration broker = brokers.get(replica);
      boolean joins =
          broker != null
              && !broker.isStopping()
              && broker.epoch() == progressOf(replica).at().brokerEpoch()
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
            now, joiners.isEmpty() && isr.size() == isr().size() ? isr() : isr, minIsr);
    if (isr.size() >= minIsr) {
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
