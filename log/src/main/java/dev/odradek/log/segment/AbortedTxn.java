package dev.odradek.log.segment;

/**
 * An aborted transaction, as an entry of the transaction index.
 *
 * @param lastStableOffset the last stable offset just after the marker. No transaction that ends
 *     later begins below it, so a search can stop here
 */
public record AbortedTxn(
    long producerId, long firstOffset, long markerOffset, long lastStableOffset) {}
