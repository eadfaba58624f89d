package dev.odradek.metadata.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * More partitions that are asked for.
 *
 * @param totalCount how many the topic is to have in all
 * @param assignment the replicas of each new one, or null to have them placed
 */
public record NewPartitions(
    String topic, int totalCount, @Nullable List<List<Integer>> assignment) {}
