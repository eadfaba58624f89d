package dev.odradek.log.segment;

/**
 * An aborted transaction.
 *
 * @param stableOffset no transaction that ends after this one begins below it
 */
public record Abort(long producerId, long firstOffset, long markerOffset, long stableOffset) {}
