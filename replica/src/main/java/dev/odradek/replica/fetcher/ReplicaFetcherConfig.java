package dev.odradek.replica.fetcher;

import java.util.function.LongSupplier;

/**
 * The broker's settings for following.
 *
 * @param interBrokerListener the name of the one that other brokers are reached through
 * @param followerThrottledRate the bytes a second that throttled followers may take, as it is at
 *     the moment
 */
public record ReplicaFetcherConfig(
    int brokerId,
    String interBrokerListener,
    int maxWaitMs,
    int minBytes,
    int partitionMaxBytes,
    int responseMaxBytes,
    long timeoutMs,
    LongSupplier followerThrottledRate) {}
