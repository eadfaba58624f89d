package dev.odradek.server.network;

/** The broker's settings for connections. A buffer size of -1 leaves it to the system. */
public record NetworkConfig(
    int threads,
    int maxRequestBytes,
    long maxQueuedBytes,
    long maxIdleMs,
    int sendBufferBytes,
    int receiveBufferBytes,
    int backlog) {}
