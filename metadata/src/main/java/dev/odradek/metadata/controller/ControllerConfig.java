package dev.odradek.metadata.controller;

import dev.odradek.metadata.config.TopicConfig;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * The broker's config for when it is the controller.
 *
 * @param topicDefaults supplies the default topic config, as the same object for as long as it is
 *     unchanged
 * @param internalReplicationFactor the number of replicas that an internal topic grows to as
 *     brokers join; 0 leaves the topic alone
 */
public record ControllerConfig(
    Supplier<TopicConfig> topicDefaults,
    boolean isTopicDeletionEnabled,
    ToIntFunction<String> internalReplicationFactor) {}
