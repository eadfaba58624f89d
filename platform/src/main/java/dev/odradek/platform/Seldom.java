package dev.odradek.platform;

/** Keeps a trouble that comes in floods to one log line in ten seconds. */
public final class Seldom {
  private static final long QUIET_MS = 10_000;

  private final Clock clock;
  private long quietUntilMs = Long.MIN_VALUE;

  public Seldom(Clock clock) {
    this.clock = clock;
  }

  public synchronized boolean isDue() {
    long nowMs = clock.monotonicMs();
    boolean isDue = nowMs >= quietUntilMs;
    quietUntilMs = isDue ? nowMs + QUIET_MS : quietUntilMs;
    return isDue;
  }
}
