package dev.odradek.replica.follow;

import java.util.function.LongSupplier;

/**
 * The broker's settings for following.
 *
 * @param listener the name of the one that other brokers are reached through
 * @param receiveRate the bytes a second that throttled followers may take, as it is at the moment
 */
public record FetchSettings(
    int brokerId,
    String listener,
    int maxWaitMs,
    int minBytes,
    int partitionMaxBytes,
    int responseMaxBytes,
    long timeoutMs,
    LongSupplier receiveRate) {}
