package dev.odradek.server.lab.rule;

/**
 * Applies an effect to the selected requests, until it has had its number of hits or is removed.
 */
public final class FaultRule {
  final RequestSelector selector;
  final FaultEffect effect;
  private final long maxHits;
  private long hits;
  private volatile boolean isActive = true;

  public FaultRule(RequestSelector selector, FaultEffect effect, long maxHits) {
    this.selector = selector;
    this.effect = effect;
    this.maxHits = maxHits;
  }

  public boolean isActive() {
    return isActive;
  }

  /** Counts a hit and returns true, unless the rule has ended. */
  synchronized boolean tryHit() {
    if (!isActive) {
      return false;
    }
    hits++;
    isActive = hits < maxHits;
    return true;
  }

  public synchronized long hits() {
    return hits;
  }

  public synchronized void remove() {
    isActive = false;
  }

  @Override
  public String toString() {
    return "%s: %s, %d hits%s".formatted(selector, effect, hits(), isActive ? "" : ", ended");
  }
}
