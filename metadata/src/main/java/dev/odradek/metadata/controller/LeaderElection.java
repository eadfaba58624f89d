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
 * The rules for choosing a partition's leader without losing a committed record. They are pure
 * functions: each returns the next {@link LeaderAndIsr}, which equals the current one if nothing
 * has to change.
 *
 * <p><b>Invariant.</b> Every replica in the ISR or the ELR (the eligible leader replicas of
 * KIP-966) holds every committed record. Three rules keep that true:
 *
 * <ul>
 *   <li>A replica that leaves an ISR which is then too small enters the ELR. The leader commits
 *       nothing while a replica outside the ISR could be elected, so that replica misses nothing.
 *   <li>A broker that restarts after a crash may have lost its page cache. It moves from the ISR or
 *       ELR to the last known ELR, with the end of the log that it has left.
 *   <li>The leader empties the ELR and the last known ELR before it commits again.
 * </ul>
 *
 * <p><b>Election.</b> The candidates are the live members of the ISR; if there are none, the ELR;
 * and if that is empty, the members of the last known ELR with the latest leader epoch and then the
 * longest log. The first live candidate in assignment order becomes the leader, in a new leader
 * epoch. If no candidate is live, the partition stays offline until one returns or an unclean
 * election is allowed.
 *
 * <p>Without the ELR, the last replica in an ISR would be the only candidate. If it lost records in
 * a power cut, its followers would truncate their own copies to match it.
 */
public final class LeaderElection {
  private LeaderElection() {}

  /**
   * Removes the brokers that are not live from the ISR, and elects a leader if the current one is
   * not among the rest.
   */
  public static LeaderAndIsr elect(
      Set<Integer> live, PartitionRegistration partition, int configuredMinIsr) {
    LeaderAndIsr current = partition.leaderAndIsr();
    List<Integer> liveReplicas = filter(partition.replicas(), live::contains);
    if (!current.isInitialized()) {
      // Nothing has been committed yet, so every replica is in sync.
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
   * Returns the state with a new ISR. If that is smaller than {@code minIsr}, the replicas that
   * leave it enter the ELR.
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
   * Returns the members of the last known ELR whose logs reach furthest. A replica whose log is
   * gone qualifies only if it is the only replica, or if no replica has a directory although no log
   * directory is new.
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

  /** Elects the first replica of the assignment, if it is live and in the ISR. */
  public static LeaderAndIsr electPreferred(Set<Integer> live, PartitionRegistration partition) {
    LeaderAndIsr current = partition.leaderAndIsr();
    int first = partition.replicas().get(0);
    return current.leader() != first && live.contains(first) && current.isr().contains(first)
        ? withLeader(first, current)
        : current;
  }

  /**
   * Elects the live replica that is known to reach furthest, if the partition has no leader.
   * Records that only other replicas hold are lost.
   */
  public static LeaderAndIsr electUnclean(
      Set<Integer> live, PartitionRegistration partition, LeaderAndIsr current) {
    // A replica with no recorded log end fell behind or never caught up, so it ranks as empty.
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

  /**
   * Returns the state after completing the reassignment, or null if an added replica is not in sync
   * yet or too few in-sync replicas would remain.
   */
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
   * Returns the state that a restarted broker has to write before it registers. It resigns as
   * leader, so that it never writes an offset twice in one leader epoch. After an unclean shutdown
   * it may have lost its last records, so it also moves from the ISR or ELR to the last known ELR.
   */
  static LeaderAndIsr afterRestart(int broker, LeaderAndIsr before, boolean wasClean, LogEnd end) {
    LeaderAndIsr current = withoutLeader(broker, before);
    // Only metadata that was restored from a backup can lack a leader epoch in which a log has been
    // written.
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
    // An empty directory that was created in place of a lost one does not show that the log was
    // empty.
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

  /** Removes a leader that cannot write from the ISR, so that the controller elects another. */
  public static LeaderAndIsr afterLeaderResigns(LeaderAndIsr current, int minIsr) {
    return withoutLeader(
        current.leader(),
        withIsr(current, filter(current.isr(), id -> id != current.leader()), minIsr));
  }

  /** Removes a replica whose storage has failed from the ISR and ELR, until its broker restarts. */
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
