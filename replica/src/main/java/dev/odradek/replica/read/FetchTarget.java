package dev.odradek.replica.read;

import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;

/**
 * Where to read one partition.
 *
 * @param topicId zero if the client named the topic instead
 * @param currentLeaderEpoch the client's idea of the current one
 * @param lastFetchedEpoch that of the record before {@code fetchOffset}, or -1
 * @param logStartOffset where a follower's own log starts, or -1
 */
public record FetchTarget(
    TopicPartition name,
    Uuid topicId,
    long fetchOffset,
    int maxBytes,
    int currentLeaderEpoch,
    int lastFetchedEpoch,
    long logStartOffset) {}
