package dev.odradek.metadata.controller;

import dev.odradek.metadata.settings.TopicSettings;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * The broker's settings for when it is the controller.
 *
 * @param topicDefaults the same object for as long as they stay the same
 * @param internalReplicas how many replicas an internal topic grows to as brokers join; 0 leaves it
 *     alone
 */
public record ControllerPolicy(
    Supplier<TopicSettings> topicDefaults,
    boolean deletesTopics,
    ToIntFunction<String> internalReplicas) {}
