package dev.odradek.server.lab.rule;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The latest requests that got an error response, for the report of a failed test. Repeats are
 * counted, and listed once.
 */
public final class RecentErrors {
  private static final int MAX_ENTRIES = 20;

  private final Map<String, Integer> counts = new LinkedHashMap<>();

  synchronized void add(String description) {
    counts.put(description, requireNonNullElse(counts.remove(description), 0) + 1);
    if (counts.size() > MAX_ENTRIES) {
      counts.remove(counts.keySet().iterator().next());
    }
  }

  /** Returns a line for each error, the latest last. */
  public synchronized List<String> lines() {
    return counts.entrySet().stream()
        .map(
            each -> each.getKey() + (each.getValue() == 1 ? "" : ", " + each.getValue() + " times"))
        .toList();
  }

  public synchronized void clear() {
    counts.clear();
  }
}
