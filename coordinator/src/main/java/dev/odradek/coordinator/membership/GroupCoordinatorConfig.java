package dev.odradek.coordinator.membership;

/**
 * The broker's config for groups. The timeouts, the delay and the size are those of the classic
 * protocol.
 */
public record GroupCoordinatorConfig(
    int minSessionTimeoutMs,
    int maxSessionTimeoutMs,
    int initialRebalanceDelayMs,
    int maxSize,
    long offsetRetentionMs,
    ConsumerGroupConfig consumer) {
  public boolean allowsSessionTimeout(int timeoutMs) {
    return timeoutMs >= minSessionTimeoutMs && timeoutMs <= maxSessionTimeoutMs;
  }
}
