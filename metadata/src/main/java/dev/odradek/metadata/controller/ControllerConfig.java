package dev.odradek.metadata.controller;

import dev.odradek.metadata.config.TopicConfig;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * The broker's settings for when it is the controller.
 *
 * @param topicDefaults the same object for as long as they stay the same
 * @param internalReplicationFactor how many replicas an internal topic grows to as brokers join; 0
 *     leaves it alone
 */
public record ControllerConfig(
    Supplier<TopicConfig> topicDefaults,
    boolean isTopicDeletionEnabled,
    ToIntFunction<String> internalReplicationFactor) {}
