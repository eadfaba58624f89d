package dev.odradek.metadata.controller;

import dev.odradek.metadata.config.TopicConfig;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * The broker's config for when it is the controller.
 *
 * @param topicDefaults supplies the default topic config, as the same object for as long as it is
 *     unchanged
 * @param internalReplicationFactor the number of replicas that an internal topic grows to as
 *     brokers join; 0 leaves the topic alone
 * @param firstLeaderEpoch supplies the leader epoch of a new partition. It is above 0 only in a
 *     test cluster that was reset, whose clients would ignore a lower epoch than they have seen
 */
public record ControllerConfig(
    Supplier<TopicConfig> topicDefaults,
    boolean isTopicDeletionEnabled,
    ToIntFunction<String> internalReplicationFactor,
    IntSupplier firstLeaderEpoch) {
  public static final IntSupplier FROM_ZERO = () -> 0;

  public ControllerConfig(
      Supplier<TopicConfig> topicDefaults,
      boolean isTopicDeletionEnabled,
      ToIntFunction<String> internalReplicationFactor) {
    this(topicDefaults, isTopicDeletionEnabled, internalReplicationFactor, FROM_ZERO);
  }
}
