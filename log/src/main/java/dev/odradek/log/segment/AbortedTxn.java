package dev.odradek.log.segment;

/**
 * An aborted transaction.
 *
 * @param lastStableOffset no transaction that ends after this one begins below it
 */
public record AbortedTxn(
    long producerId, long firstOffset, long markerOffset, long lastStableOffset) {}
