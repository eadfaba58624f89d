package dev.odradek.metadata.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * More partitions that are asked for.
 *
 * @param count how many the topic is to have in all
 * @param assignment the replicas of each new one, or null to have them placed
 */
public record Growth(String topic, int count, @Nullable List<List<Integer>> assignment) {}
