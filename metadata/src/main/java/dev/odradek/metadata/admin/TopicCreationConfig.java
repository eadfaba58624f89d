package dev.odradek.metadata.admin;

import dev.odradek.metadata.config.TopicConfig;
import java.util.function.Supplier;

/**
 * The broker's config for creating topics.
 *
 * @param maxReplicasPerBroker how many replicas fit in this broker's heap; the other brokers are
 *     assumed to match
 * @param defaults supplies the current default topic config
 */
public record TopicCreationConfig(
    int partitions,
    int replicationFactor,
    int maxReplicasPerBroker,
    Supplier<TopicConfig> defaults) {
  public TopicConfig currentDefaults() {
    return defaults.get();
  }
}
