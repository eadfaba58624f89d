package dev.odradek.coordinator.membership;

import java.util.List;

/**
 * The broker's settings for the consumer protocol.
 *
 * @param assignors the first is the default
 * @param mayUpgrade whether a classic group that has members may change to it
 */
public record ConsumerGroupConfig(
    int sessionTimeoutMs,
    int heartbeatIntervalMs,
    int maxSize,
    List<String> assignors,
    boolean mayUpgrade,
    boolean mayDowngrade) {}
