package dev.odradek.metadata.admin;

import dev.odradek.metadata.settings.TopicSettings;
import java.util.function.Supplier;

/**
 * The broker's settings for making topics.
 *
 * @param defaults those in force at the moment
 */
public record TopicPolicy(int partitions, int replicationFactor, Supplier<TopicSettings> defaults) {
  public TopicSettings settings() {
    return defaults.get();
  }
}
