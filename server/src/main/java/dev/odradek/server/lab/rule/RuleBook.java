package dev.odradek.server.lab.rule;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** A cluster's rules. Of those that fit a request, the oldest applies. */
public final class RuleBook {
  public static final int MAX_LIVE_RULES = 1000;
  private static final int REMEMBERED = 20;

  private final Deque<Rule> latest = new ArrayDeque<>();
  private volatile List<Rule> inForce = List.of();

  public synchronized Rule add(Rule rule) {
    if (live().size() >= MAX_LIVE_RULES) {
      throw new IllegalStateException(
          "There are " + MAX_LIVE_RULES + " rules already. Remove some.");
    }
    inForce = Stream.concat(live().stream(), Stream.of(rule)).toList();
    latest.add(rule);
    if (latest.size() > REMEMBERED) {
      latest.remove();
    }
    return rule;
  }

  List<Rule> live() {
    List<Rule> rules = inForce;
    return rules.isEmpty() ? rules : rules.stream().filter(Rule::isLive).toList();
  }

  /** Those that have ended too. */
  public synchronized List<Rule> latest() {
    return List.copyOf(latest);
  }
}
