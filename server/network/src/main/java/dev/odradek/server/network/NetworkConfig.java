package dev.odradek.server.network;

/**
 * The broker's config values for sockets and connections. A buffer size of -1 leaves the size to
 * the operating system.
 */
public record NetworkConfig(
    int threads,
    int maxRequestBytes,
    long maxQueuedBytes,
    long maxIdleMs,
    int sendBufferBytes,
    int receiveBufferBytes,
    int backlog) {}
