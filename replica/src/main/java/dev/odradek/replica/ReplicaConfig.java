package dev.odradek.replica;

import dev.odradek.metadata.config.TopicConfig;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The broker's config for its replicas.
 *
 * @param lagMaxMs {@code replica.lag.time.max.ms}: how long a follower may be behind before it
 *     leaves the ISR
 * @param leaderThrottledRate supplies the current {@code leader.replication.throttled.rate}, in
 *     bytes a second
 */
public record ReplicaConfig(
    int brokerId,
    long lagMaxMs,
    Supplier<TopicConfig> topicDefaults,
    LongSupplier leaderThrottledRate) {}
