package dev.odradek.server.lab.rule;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** A test cluster's fault rules. If several match a request, the oldest applies. */
public final class FaultRules {
  public static final int MAX_ACTIVE_RULES = 1000;
  private static final int MAX_LATEST_RULES = 20;

  private final Deque<FaultRule> latest = new ArrayDeque<>();
  private volatile List<FaultRule> inForce = List.of();
  private volatile long clearings;

  public synchronized FaultRule add(FaultRule rule) {
    if (active().size() >= MAX_ACTIVE_RULES) {
      throw new IllegalStateException(
          "There are " + MAX_ACTIVE_RULES + " rules already. Remove some.");
    }
    latest.add(addUnlisted(rule));
    if (latest.size() > MAX_LATEST_RULES) {
      latest.remove();
    }
    return rule;
  }

  /** Adds a rule that {@link #latest} leaves out, as the report lists the steps of chaos apart. */
  public synchronized FaultRule addUnlisted(FaultRule rule) {
    inForce = Stream.concat(active().stream(), Stream.of(rule)).toList();
    return rule;
  }

  /**
   * Ends and forgets every rule. The requests that they are delaying go on at the next recheck of
   * their gate.
   */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only readers are outside the lock.
  public synchronized void clear() {
    inForce.forEach(FaultRule::remove);
    inForce = List.of();
    latest.clear();
    clearings++;
  }

  long clearings() {
    return clearings;
  }

  List<FaultRule> active() {
    List<FaultRule> rules = inForce;
    return rules.isEmpty() ? rules : rules.stream().filter(FaultRule::isActive).toList();
  }

  /** Returns the rules that were added last, including those that have ended. */
  public synchronized List<FaultRule> latest() {
    return List.copyOf(latest);
  }
}
