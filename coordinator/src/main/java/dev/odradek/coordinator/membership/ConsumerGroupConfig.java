package dev.odradek.coordinator.membership;

import java.util.List;

/**
 * The broker's config for the consumer protocol: the {@code group.consumer.*} keys.
 *
 * @param assignors the names of the enabled assignors, of which the first is the default
 * @param mayUpgrade whether a classic group that has members may become a consumer group
 * @param mayDowngrade whether a consumer group with only classic members becomes a classic group
 */
public record ConsumerGroupConfig(
    int sessionTimeoutMs,
    int heartbeatIntervalMs,
    int maxSize,
    List<String> assignors,
    boolean mayUpgrade,
    boolean mayDowngrade) {}
