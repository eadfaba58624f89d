package dev.odradek.metadata.controller;

import dev.odradek.metadata.settings.TopicSettings;
import java.util.function.Supplier;

/**
 * The broker's settings for when it is the controller.
 *
 * @param topicDefaults the same object for as long as they stay the same
 * @param internalReplicas how many replicas internal topics grow to as brokers join; 0 leaves them
 *     alone
 */
public record ControllerPolicy(
    Supplier<TopicSettings> topicDefaults, boolean deletesTopics, int internalReplicas) {}
