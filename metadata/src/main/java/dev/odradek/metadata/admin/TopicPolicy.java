package dev.odradek.metadata.admin;

import dev.odradek.metadata.settings.TopicSettings;
import java.util.function.Supplier;

/**
 * The broker's settings for making topics.
 *
 * @param maxReplicasPerBroker what fits in this broker's heap, which the others are taken to match
 * @param defaults those in force at the moment
 */
public record TopicPolicy(
    int partitions,
    int replicationFactor,
    int maxReplicasPerBroker,
    Supplier<TopicSettings> defaults) {
  public TopicSettings settings() {
    return defaults.get();
  }
}
