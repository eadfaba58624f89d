package dev.odradek.coordinator.membership;

import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.metadata.config.StreamsGroupConfigKeys;
import java.util.List;
import java.util.Map;

/**
 * The config of a streams group: the broker's {@code group.streams.*} keys, or a group's own.
 *
 * @param rackAwareTags the client tags in which the copies of a task should differ
 */
public record StreamsGroupConfig(
    int sessionTimeoutMs,
    int heartbeatIntervalMs,
    int maxSize,
    int standbyReplicas,
    int initialRebalanceDelayMs,
    int taskOffsetIntervalMs,
    long acceptableRecoveryLag,
    List<String> rackAwareTags) {

  StreamsGroupConfig overriddenBy(Map<String, String> own) {
    return new StreamsGroupConfig(
        GroupConfigKeys.valueOf(StreamsGroupConfigKeys.SESSION_TIMEOUT_MS, own, sessionTimeoutMs),
        GroupConfigKeys.valueOf(
            StreamsGroupConfigKeys.HEARTBEAT_INTERVAL_MS, own, heartbeatIntervalMs),
        maxSize,
        GroupConfigKeys.valueOf(StreamsGroupConfigKeys.NUM_STANDBY_REPLICAS, own, standbyReplicas),
        GroupConfigKeys.valueOf(
            StreamsGroupConfigKeys.INITIAL_REBALANCE_DELAY_MS, own, initialRebalanceDelayMs),
        GroupConfigKeys.valueOf(
            StreamsGroupConfigKeys.TASK_OFFSET_INTERVAL_MS, own, taskOffsetIntervalMs),
        GroupConfigKeys.valueOf(
            StreamsGroupConfigKeys.ACCEPTABLE_RECOVERY_LAG, own, acceptableRecoveryLag),
        GroupConfigKeys.valueOf(
            StreamsGroupConfigKeys.RACK_AWARE_ASSIGNMENT_TAGS, own, rackAwareTags));
  }
}
