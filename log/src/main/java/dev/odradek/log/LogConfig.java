package dev.odradek.log;

/** The topic settings that shape a log's files, and say when they are synced. */
public record LogConfig(
    int segmentBytes,
    long segmentMs,
    long segmentJitterMs,
    int indexBytes,
    int indexIntervalBytes,
    long flushMessages,
    long flushMs) {}
