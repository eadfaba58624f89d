package dev.odradek.log;

/** The topic configs that decide when a log rolls, indexes and flushes its segments. */
public record LogConfig(
    int segmentBytes,
    long segmentMs,
    long segmentJitterMs,
    int indexBytes,
    int indexIntervalBytes,
    long flushMessages,
    long flushMs) {}
