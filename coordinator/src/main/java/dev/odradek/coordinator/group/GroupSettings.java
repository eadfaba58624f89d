package dev.odradek.coordinator.group;

/** The broker's settings for groups. */
public record GroupSettings(
    int minSessionTimeoutMs,
    int maxSessionTimeoutMs,
    int initialRebalanceDelayMs,
    int maxSize,
    long offsetRetentionMs) {}
