package dev.odradek.replica;

/** What a follower says of itself in a fetch. */
public record FollowerPosition(
    int brokerId, long brokerEpoch, long logStartOffset, long logEndOffset) {}
