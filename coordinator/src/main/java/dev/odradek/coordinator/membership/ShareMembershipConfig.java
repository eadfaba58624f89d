package dev.odradek.coordinator.membership;

/**
 * The broker's config for the members of share groups. A group may set its own timeout and
 * interval.
 */
public record ShareMembershipConfig(int sessionTimeoutMs, int heartbeatIntervalMs, int maxSize) {}
