package dev.odradek.replica.read;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;

/**
 * One partition's part of a Fetch request.
 *
 * @param topicId zero if the client named the topic instead
 * @param currentLeaderEpoch the leader epoch that the client believes to be current
 * @param lastFetchedEpoch the leader epoch of the record before {@code fetchOffset}, or -1
 * @param logStartOffset a follower's own log start offset, or -1
 */
public record FetchTarget(
    TopicPartition name,
    Uuid topicId,
    long fetchOffset,
    int maxBytes,
    int currentLeaderEpoch,
    int lastFetchedEpoch,
    long logStartOffset) {}
