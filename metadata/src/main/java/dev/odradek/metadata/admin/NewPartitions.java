package dev.odradek.metadata.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One topic's part of a CreatePartitions request.
 *
 * @param totalCount how many partitions the topic is to have in all
 * @param assignment the replicas of each new partition, or null to let the broker place them
 */
public record NewPartitions(
    String topic, int totalCount, @Nullable List<List<Integer>> assignment) {}
