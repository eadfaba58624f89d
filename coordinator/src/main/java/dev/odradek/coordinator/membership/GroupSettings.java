package dev.odradek.coordinator.membership;

/** The broker's settings for groups. Those that come first are of the classic protocol. */
public record GroupSettings(
    int minSessionTimeoutMs,
    int maxSessionTimeoutMs,
    int initialRebalanceDelayMs,
    int maxSize,
    long offsetRetentionMs,
    ConsumerSettings consumer) {
  public boolean allowsSessionOf(int timeoutMs) {
    return timeoutMs >= minSessionTimeoutMs && timeoutMs <= maxSessionTimeoutMs;
  }
}
