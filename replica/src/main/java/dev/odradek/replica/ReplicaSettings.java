package dev.odradek.replica;

import dev.odradek.metadata.settings.TopicSettings;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The broker's settings for replication.
 *
 * @param lagMaxMs how long a follower may be behind before it leaves the ISR
 * @param sendRate the bytes a second that throttled leaders may send, as it is at the moment
 */
public record ReplicaSettings(
    int brokerId, long lagMaxMs, Supplier<TopicSettings> topicDefaults, LongSupplier sendRate) {}
