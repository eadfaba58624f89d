package dev.odradek.server.lab.rule;

/** An effect on the chosen requests, until it has been used up or removed. */
public final class Rule {
  final Selector selector;
  final Effect effect;
  private final long maxHits;
  private long hits;
  private volatile boolean isLive = true;

  public Rule(Selector selector, Effect effect, long maxHits) {
    this.selector = selector;
    this.effect = effect;
    this.maxHits = maxHits;
  }

  public boolean isLive() {
    return isLive;
  }

  /** Counts a hit, unless it has ended. */
  synchronized boolean hit() {
    if (!isLive) {
      return false;
    }
    hits++;
    isLive = hits < maxHits;
    return true;
  }

  public synchronized long hits() {
    return hits;
  }

  public synchronized void remove() {
    isLive = false;
  }

  @Override
  public String toString() {
    return "%s: %s, %d hits%s".formatted(selector, effect, hits(), isLive ? "" : ", ended");
  }
}
