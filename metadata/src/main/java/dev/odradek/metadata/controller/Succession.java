package dev.odradek.metadata.controller;

import static dev.odradek.metadata.cluster.Leadership.NO_LEADER;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.LogEnd;
import dev.odradek.metadata.cluster.Placement;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rules by which a partition's leadership changes hands without losing a committed record. */
final class Succession {
  private Succession() {}

  /** The leadership that suits the live brokers; an equal one if nothing needs to change. */
  static Leadership among(Set<Integer> live, Placement partition, int minIsr) {
    Leadership now = partition.leadership();
    List<Integer> candidates = keep(partition.replicas(), live::contains);
    if (!now.isStarted()) {
      return candidates.isEmpty()
          ? now
          : new Leadership(candidates.get(0), 0, candidates, List.of(), Map.of());
    }
    List<Integer> isr = keep(now.isr(), live::contains);
    List<Integer> elr = now.elr();
    if (isr.size() < Math.min(minIsr, partition.replicas().size())) {
      // Nothing is committed while the ISR is this small, so those who leave it now miss nothing.
      elr =
          Stream.concat(elr.stream(), keep(now.isr(), id -> !live.contains(id)).stream()).toList();
    }
    if (isr.contains(now.leader())) {
      return new Leadership(now.leader(), now.epoch(), isr, elr, now.lastKnown());
    }
    List<Integer> safe = !isr.isEmpty() ? isr : !elr.isEmpty() ? elr : furthest(now.lastKnown());
    List<Integer> heirs = keep(candidates, safe::contains);
    if (heirs.isEmpty()) {
      return new Leadership(
          NO_LEADER, now.epoch() + (now.hasLeader() ? 1 : 0), isr, elr, now.lastKnown());
    }
    int heir = heirs.get(0);
    return new Leadership(
        heir,
        now.epoch() + 1,
        isr.isEmpty() ? List.of(heir) : isr,
        keep(elr, id -> id != heir),
        Map.of());
  }

  /** A restarted broker leads nothing, so it never writes an offset twice in one leader epoch. */
  static Leadership afterCleanStop(int broker, Leadership now) {
    return now.leader() == broker
        ? new Leadership(NO_LEADER, now.epoch() + 1, now.isr(), now.elr(), now.lastKnown())
        : now;
  }

  /** A crash may have cost the broker its last records, so it no longer vouches for any. */
  static Leadership afterCrash(int broker, Leadership before, LogEnd end) {
    Leadership now = afterCleanStop(broker, before);
    if (!now.isr().contains(broker)
        && !now.elr().contains(broker)
        && !now.lastKnown().containsKey(broker)) {
      return now;
    }
    Map<Integer, LogEnd> lastKnown = new HashMap<>(now.lastKnown());
    lastKnown.put(broker, end);
    return new Leadership(
        now.leader(),
        now.epoch(),
        keep(now.isr(), id -> id != broker),
        keep(now.elr(), id -> id != broker),
        Map.copyOf(lastKnown));
  }

  private static List<Integer> furthest(Map<Integer, LogEnd> ends) {
    LogEnd best = ends.values().stream().max(Comparator.naturalOrder()).orElse(LogEnd.EMPTY);
    return keep(ends.keySet(), id -> best.compareTo(requireNonNull(ends.get(id))) == 0);
  }

  private static List<Integer> keep(Collection<Integer> brokers, Predicate<Integer> condition) {
    return brokers.stream().filter(condition).toList();
  }
}
