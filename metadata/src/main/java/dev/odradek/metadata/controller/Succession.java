package dev.odradek.metadata.controller;

import static dev.odradek.metadata.cluster.Leadership.NO_LEADER;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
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
public final class Succession {
  private Succession() {}

  /** The leadership that suits the live brokers. */
  public static Leadership among(Set<Integer> live, Placement partition, int configuredMinIsr) {
    Leadership now = partition.leadership();
    List<Integer> candidates = keep(partition.replicas(), live::contains);
    if (!now.isStarted()) {
      // Nothing has been committed, so every replica holds all of it.
      return candidates.isEmpty()
          ? now
          : withIsr(
              new Leadership(candidates.get(0), 0, partition.replicas(), List.of(), Map.of()),
              candidates,
              partition.minIsrInMemory(configuredMinIsr));
    }
    Leadership left =
        withIsr(now, keep(now.isr(), live::contains), partition.minIsrInMemory(configuredMinIsr));
    if (left.isr().contains(now.leader())) {
      return left;
    }
    List<Integer> safe =
        !left.isr().isEmpty()
            ? left.isr()
            : !left.elr().isEmpty() ? left.elr() : furthest(partition);
    List<Integer> heirs = keep(candidates, safe::contains);
    return heirs.isEmpty() ? without(now.leader(), left) : ledBy(heirs.get(0), left);
  }

  /**
   * Those who leave an ISR that is then below {@code minIsr} stay eligible. They miss nothing, as
   * the leader commits nothing while anyone outside the ISR could be elected.
   */
  public static Leadership withIsr(Leadership now, List<Integer> isr, int minIsr) {
    Stream<Integer> leavers = isr.size() < minIsr ? now.isr().stream() : Stream.empty();
    return new Leadership(
        now.leader(),
        now.epoch(),
        isr,
        Stream.concat(now.elr().stream(), leavers).filter(id -> !isr.contains(id)).toList(),
        keep(now.lastKnown(), id -> !isr.contains(id)));
  }

  private static Leadership ledBy(int heir, Leadership now) {
    Leadership joined = now.isr().contains(heir) ? now : withIsr(now, List.of(heir), 0);
    return new Leadership(heir, now.epoch() + 1, joined.isr(), joined.elr(), joined.lastKnown());
  }

  private static Leadership without(int leader, Leadership now) {
    return now.hasLeader() && now.leader() == leader
        ? new Leadership(NO_LEADER, now.epoch() + 1, now.isr(), now.elr(), now.lastKnown())
        : now;
  }

  /**
   * A replica that has nothing left leads only if it is the only one, or none ever had a folder.
   */
  private static List<Integer> furthest(Placement partition) {
    Map<Integer, LogEnd> ends = partition.leadership().lastKnown();
    LogEnd best = ends.values().stream().max(Comparator.naturalOrder()).orElse(LogEnd.OFFLINE);
    boolean isAllThereIs =
        partition.replicas().stream()
            .map(ends::get)
            .allMatch(
                end ->
                    LogEnd.MISSING.equals(end)
                        || (LogEnd.WIPED.equals(end) && partition.replicas().size() == 1));
    return best.exists() || isAllThereIs
        ? keep(ends.keySet(), id -> best.equals(ends.get(id)))
        : List.of();
  }

  /** Hands over to the first replica, if that is live and in sync. */
  public static Leadership preferred(Set<Integer> live, Placement partition) {
    Leadership now = partition.leadership();
    int first = partition.replicas().get(0);
    return now.leader() != first && live.contains(first) && now.isr().contains(first)
        ? ledBy(first, now)
        : now;
  }

  /** Gives a partition that has no leader a live one, at the price of what only others hold. */
  public static Leadership unclean(Set<Integer> live, Placement partition, Leadership now) {
    // Of one that is not on record it is only known that it fell behind, or never caught up.
    Comparator<Integer> byPromise =
        Comparator.<Integer, LogEnd>comparing(id -> now.lastKnown().getOrDefault(id, LogEnd.EMPTY))
            .thenComparing(id -> !partition.adding().contains(id));
    return now.hasLeader() || !now.isStarted()
        ? now
        : partition.replicas().stream()
            .filter(id -> live.contains(id) && !LogEnd.OFFLINE.equals(now.lastKnown().get(id)))
            .max(byPromise)
            .map(heir -> new Leadership(heir, now.epoch() + 1, List.of(heir), List.of(), Map.of()))
            .orElse(now);
  }

  /** The leadership once a move has ended, or null if ending it now would leave too few in sync. */
  static @Nullable Leadership afterMove(
      Set<Integer> live, Placement partition, int configuredMinIsr) {
    Leadership now = partition.leadership();
    List<Integer> target = partition.target();
    List<Integer> isr = keep(target, now.isr()::contains);
    List<Integer> heirs = keep(isr, live::contains);
    boolean hasArrived = isr.containsAll(keep(partition.adding(), target::contains));
    boolean isEnough =
        isr.size() >= Math.min(Math.max(2, configuredMinIsr), target.size())
            || partition.removing().stream().noneMatch(now::names);
    if (!now.hasLeader() || heirs.isEmpty() || !hasArrived || !isEnough) {
      return null;
    }
    return new Leadership(
        heirs.contains(now.leader()) ? now.leader() : heirs.get(0),
        now.epoch() + 1,
        isr,
        keep(now.elr(), target::contains),
        keep(now.lastKnown(), target::contains));
  }

  /**
   * A restarted broker leads nothing, so it never writes an offset twice in one leader epoch. A
   * crash may also have cost it its last records, so it then no longer vouches for any.
   */
  static Leadership afterRestart(int broker, Leadership before, boolean wasClean, LogEnd end) {
    Leadership now = without(broker, before);
    // Only a store that was restored from a copy lacks an epoch in which a log has been written.
    boolean isAheadOfStore =
        end.epoch() > before.epoch()
            || (end.epoch() == before.epoch() && before.isStarted() && !before.hasLeader());
    if (isAheadOfStore) {
      now = new Leadership(now.leader(), end.epoch() + 1, now.isr(), now.elr(), now.lastKnown());
    }
    LogEnd known = now.lastKnown().get(broker);
    boolean isNews =
        now.vouchesFor(broker)
            ? !wasClean || end.equals(LogEnd.OFFLINE)
            : known != null
                || isAheadOfStore
                || (end.equals(LogEnd.MISSING) && now.isStarted() && !now.hasLeader());
    if (!isNews) {
      return now;
    }
    Map<Integer, LogEnd> lastKnown = new TreeMap<>(now.lastKnown());
    // An empty folder that was made in the place of a lost one knows no more than it did.
    lastKnown.put(
        broker,
        isLost(known) && (end.equals(LogEnd.EMPTY) || end.equals(LogEnd.MISSING))
            ? requireNonNull(known)
            : end);
    return new Leadership(
        now.leader(),
        now.epoch(),
        keep(now.isr(), id -> id != broker),
        keep(now.elr(), id -> id != broker),
        lastKnown);
  }

  private static boolean isLost(@Nullable LogEnd end) {
    return LogEnd.MISSING.equals(end) || LogEnd.WIPED.equals(end);
  }

  /** A leader that cannot write leaves the ISR, for the controller to elect another. */
  public static Leadership afterAbdication(Leadership now, int minIsr) {
    return without(now.leader(), withIsr(now, keep(now.isr(), id -> id != now.leader()), minIsr));
  }

  /** A replica whose files cannot be reached is out until its broker restarts. */
  public static Leadership afterFailure(int broker, Leadership now) {
    return afterRestart(broker, now, false, LogEnd.OFFLINE);
  }

  private static List<Integer> keep(Collection<Integer> brokers, Predicate<Integer> condition) {
    return brokers.stream().filter(condition).toList();
  }

  private static Map<Integer, LogEnd> keep(
      Map<Integer, LogEnd> ends, Predicate<Integer> condition) {
    Map<Integer, LogEnd> kept = new TreeMap<>(ends);
    kept.keySet().removeIf(condition.negate());
    return kept;
  }
}
