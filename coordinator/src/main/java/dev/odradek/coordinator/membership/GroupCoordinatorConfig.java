package dev.odradek.coordinator.membership;

import java.util.function.Supplier;

/**
 * The broker's config for groups. The timeouts, the delay and the size are those of the classic
 * protocol.
 *
 * @param share is asked only once there is a share group
 * @param streams is asked only once there is a streams group
 */
public record GroupCoordinatorConfig(
    int minSessionTimeoutMs,
    int maxSessionTimeoutMs,
    int initialRebalanceDelayMs,
    int maxSize,
    long offsetRetentionMs,
    ConsumerGroupConfig consumer,
    Supplier<ShareMembershipConfig> share,
    Supplier<StreamsGroupConfig> streams) {
  public boolean allowsSessionTimeout(int timeoutMs) {
    return timeoutMs >= minSessionTimeoutMs && timeoutMs <= maxSessionTimeoutMs;
  }
}
