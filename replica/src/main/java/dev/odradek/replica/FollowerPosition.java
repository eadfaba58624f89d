package dev.odradek.replica;

/** What a follower reports in a fetch: its broker epoch and the bounds of its log. */
public record FollowerPosition(
    int brokerId, long brokerEpoch, long logStartOffset, long logEndOffset) {}
