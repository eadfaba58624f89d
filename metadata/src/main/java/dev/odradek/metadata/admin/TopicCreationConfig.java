package dev.odradek.metadata.admin;

import dev.odradek.metadata.config.TopicConfig;
import java.util.function.Supplier;

/**
 * The broker's settings for making topics.
 *
 * @param maxReplicasPerBroker what fits in this broker's heap, which the others are taken to match
 * @param defaults those in force at the moment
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
