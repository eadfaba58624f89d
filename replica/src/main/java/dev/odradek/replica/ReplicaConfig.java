package dev.odradek.replica;

import dev.odradek.metadata.config.TopicConfig;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The broker's settings for replication.
 *
 * @param lagMaxMs how long a follower may be behind before it leaves the ISR
 * @param leaderThrottledRate the bytes a second that throttled leaders may send, as it is at the
 *     moment
 */
public record ReplicaConfig(
    int brokerId,
    long lagMaxMs,
    Supplier<TopicConfig> topicDefaults,
    LongSupplier leaderThrottledRate) {}
