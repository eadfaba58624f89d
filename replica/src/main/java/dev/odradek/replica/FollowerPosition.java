package dev.odradek.replica;

/** What a follower says of itself in a fetch. */
public record FollowerPosition(int broker, long brokerEpoch, long startOffset, long endOffset) {}
