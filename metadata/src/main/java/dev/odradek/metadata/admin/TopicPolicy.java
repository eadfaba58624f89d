package dev.odradek.metadata.admin;

import dev.odradek.metadata.settings.TopicSettings;

/** The broker's settings for making topics. */
public record TopicPolicy(int partitions, int replicationFactor, TopicSettings settings) {}
