package dev.odradek.log;

/** The topic settings that shape a log's files. */
public record LogSettings(
    int segmentBytes,
    long segmentMs,
    long segmentJitterMs,
    int indexBytes,
    int indexIntervalBytes) {}
