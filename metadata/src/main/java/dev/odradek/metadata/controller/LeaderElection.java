package dev.odradek.metadata.controller;

import static dev.odradek.metadata.cluster.LeaderAndIsr.NO_LEADER;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.PartitionRegistration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules by which a partition's leadership changes hands without losing a committed record. Each
 * gives the next leadership, which is an equal one if nothing needs to change.
 */
public final class LeaderElection {
  private LeaderElection() {}

  /** The leadership that suits the live brokers. */
  public static LeaderAndIsr elect(
      Set<Integer> live, PartitionRegistration partition, int configuredMinIsr) {
    LeaderAndIsr current = partition.leaderAndIsr();
    List<Integer> liveReplicas = filter(partition.replicas(), live::contains);
    if (!current.isInitialized()) {
      // Nothing has been committed, so every replica holds all of it.
      return liveReplicas.isEmpty()
          ? current
          : withIsr(
              new LeaderAndIsr(liveReplicas.get(0), 0, partition.replicas(), List.of(), Map.of()),
              liveReplicas,
              partition.minIsrWithoutFlush(configuredMinIsr));
    }
    LeaderAndIsr shrunk =
        withIsr(
            current,
            filter(current.isr(), live::contains),
            partition.minIsrWithoutFlush(configuredMinIsr));
    if (shrunk.isr().contains(current.leader())) {
      return shrunk;
    }
    List<Integer> safe =
        !shrunk.isr().isEmpty()
            ? shrunk.isr()
            : !shrunk.elr().isEmpty() ? shrunk.elr() : lastKnownCandidates(partition);
    List<Integer> electable = filter(liveReplicas, safe::contains);
    return electable.isEmpty()
        ? withoutLeader(current.leader(), shrunk)
        : withLeader(electable.get(0), shrunk);
  }

  /**
   * Those who leave an ISR that is then below {@code minIsr} stay eligible. They miss nothing, as
   * the leader commits nothing while anyone outside the ISR could be elected.
   */
  public static LeaderAndIsr withIsr(LeaderAndIsr current, List<Integer> isr, int minIsr) {
    Stream<Integer> removed = isr.size() < minIsr ? current.isr().stream() : Stream.empty();
    return new LeaderAndIsr(
        current.leader(),
        current.leaderEpoch(),
        isr,
        Stream.concat(current.elr().stream(), removed).filter(id -> !isr.contains(id)).toList(),
        filter(current.lastKnownElr(), id -> !isr.contains(id)));
  }

  private static LeaderAndIsr withLeader(int candidate, LeaderAndIsr current) {
    LeaderAndIsr joined =
        current.isr().contains(candidate) ? current : withIsr(current, List.of(candidate), 0);
    return new LeaderAndIsr(
        candidate, current.leaderEpoch() + 1, joined.isr(), joined.elr(), joined.lastKnownElr());
  }

  private static LeaderAndIsr withoutLeader(int leader, LeaderAndIsr current) {
    return current.hasLeader() && current.leader() == leader
        ? new LeaderAndIsr(
            NO_LEADER,
            current.leaderEpoch() + 1,
            current.isr(),
            current.elr(),
            current.lastKnownElr())
        : current;
  }

  /**
   * A replica that has nothing left leads only if it is the only one, or none ever had a folder.
   */
  private static List<Integer> lastKnownCandidates(PartitionRegistration partition) {
    Map<Integer, LogEnd> ends = partition.leaderAndIsr().lastKnownElr();
    LogEnd best = ends.values().stream().max(Comparator.naturalOrder()).orElse(LogEnd.OFFLINE);
    boolean hasNoLogAnywhere =
        partition.replicas().stream()
            .map(ends::get)
            .allMatch(
                end ->
                    LogEnd.MISSING.equals(end)
                        || (LogEnd.WIPED.equals(end) && partition.replicas().size() == 1));
    return best.exists() || hasNoLogAnywhere
        ? filter(ends.keySet(), id -> best.equals(ends.get(id)))
        : List.of();
  }

  /** Hands over to the first replica, if that is live and in sync. */
  public static LeaderAndIsr electPreferred(Set<Integer> live, PartitionRegistration partition) {
    LeaderAndIsr current = partition.leaderAndIsr();
    int first = partition.replicas().get(0);
    return current.leader() != first && live.contains(first) && current.isr().contains(first)
        ? withLeader(first, current)
        : current;
  }

  /** Gives a partition that has no leader a live one, at the price of what only others hold. */
  public static LeaderAndIsr electUnclean(
      Set<Integer> live, PartitionRegistration partition, LeaderAndIsr current) {
    // Of one that is not on record it is only known that it fell behind, or never caught up.
    Comparator<Integer> byKnownLogEnd =
        Comparator.<Integer, LogEnd>comparing(
                id -> current.lastKnownElr().getOrDefault(id, LogEnd.EMPTY))
            .thenComparing(id -> !partition.addingReplicas().contains(id));
    return current.hasLeader() || !current.isInitialized()
        ? current
        : partition.replicas().stream()
            .filter(
                id -> live.contains(id) && !LogEnd.OFFLINE.equals(current.lastKnownElr().get(id)))
            .max(byKnownLogEnd)
            .map(
                candidate ->
                    new LeaderAndIsr(
                        candidate,
                        current.leaderEpoch() + 1,
                        List.of(candidate),
                        List.of(),
                        Map.of()))
            .orElse(current);
  }

  /** The leadership once a move has ended, or null if ending it now would leave too few in sync. */
  static @Nullable LeaderAndIsr afterReassignment(
      Set<Integer> live, PartitionRegistration partition, int configuredMinIsr) {
    LeaderAndIsr current = partition.leaderAndIsr();
    List<Integer> target = partition.targetReplicas();
    List<Integer> isr = filter(target, current.isr()::contains);
    List<Integer> electable = filter(isr, live::contains);
    boolean areAddedInSync = isr.containsAll(filter(partition.addingReplicas(), target::contains));
    boolean keepsEnoughInSync =
        isr.size() >= Math.min(Math.max(2, configuredMinIsr), target.size())
            || partition.removingReplicas().stream().noneMatch(current::isCandidate);
    if (!current.hasLeader() || electable.isEmpty() || !areAddedInSync || !keepsEnoughInSync) {
      return null;
    }
    return new LeaderAndIsr(
        electable.contains(current.leader()) ? current.leader() : electable.get(0),
        current.leaderEpoch() + 1,
        isr,
        filter(current.elr(), target::contains),
        filter(current.lastKnownElr(), target::contains));
  }

  /**
   * A restarted broker leads nothing, so it never writes an offset twice in one leader epoch. A
   * crash may also have cost it its last records, so it then no longer vouches for any.
   */
  static LeaderAndIsr afterRestart(int broker, LeaderAndIsr before, boolean wasClean, LogEnd end) {
    LeaderAndIsr current = withoutLeader(broker, before);
    // Only a store that was restored from a copy lacks an epoch in which a log has been written.
    boolean isAheadOfStore =
        end.leaderEpoch() > before.leaderEpoch()
            || (end.leaderEpoch() == before.leaderEpoch()
                && before.isInitialized()
                && !before.hasLeader());
    if (isAheadOfStore) {
      current =
          new LeaderAndIsr(
              current.leader(),
              end.leaderEpoch() + 1,
              current.isr(),
              current.elr(),
              current.lastKnownElr());
    }
    LogEnd known = current.lastKnownElr().get(broker);
    boolean mustRecordLogEnd =
        current.isInIsrOrElr(broker)
            ? !wasClean || end.equals(LogEnd.OFFLINE)
            : known != null
                || isAheadOfStore
                || (end.equals(LogEnd.MISSING) && current.isInitialized() && !current.hasLeader());
    if (!mustRecordLogEnd) {
      return current;
    }
    Map<Integer, LogEnd> lastKnown = new TreeMap<>(current.lastKnownElr());
    // An empty folder that was made in the place of a lost one knows no more than it did.
    lastKnown.put(
        broker,
        isLost(known) && (end.equals(LogEnd.EMPTY) || end.equals(LogEnd.MISSING))
            ? requireNonNull(known)
            : end);
    return new LeaderAndIsr(
        current.leader(),
        current.leaderEpoch(),
        filter(current.isr(), id -> id != broker),
        filter(current.elr(), id -> id != broker),
        lastKnown);
  }

  private static boolean isLost(@Nullable LogEnd end) {
    return LogEnd.MISSING.equals(end) || LogEnd.WIPED.equals(end);
  }

  /** A leader that cannot write leaves the ISR, for the controller to elect another. */
  public static LeaderAndIsr afterLeaderResigns(LeaderAndIsr current, int minIsr) {
    return withoutLeader(
        current.leader(),
        withIsr(current, filter(current.isr(), id -> id != current.leader()), minIsr));
  }

  /** A replica whose files cannot be reached is out until its broker restarts. */
  public static LeaderAndIsr afterReplicaFailure(int broker, LeaderAndIsr current) {
    return afterRestart(broker, current, false, LogEnd.OFFLINE);
  }

  private static List<Integer> filter(Collection<Integer> brokers, Predicate<Integer> condition) {
    return brokers.stream().filter(condition).toList();
  }

  private static Map<Integer, LogEnd> filter(
      Map<Integer, LogEnd> ends, Predicate<Integer> condition) {
    Map<Integer, LogEnd> kept = new TreeMap<>(ends);
    kept.keySet().removeIf(condition.negate());
    return kept;
  }
}
