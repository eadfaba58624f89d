package dev.odradek.coordinator.membership;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.config.GroupConfigKeys;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What a group needs from its broker.
 *
 * @param workers the executor that matches subscription patterns against the topics
 */
public record GroupContext(
    GroupCoordinatorConfig config,
    Supplier<ClusterSnapshot> cluster,
    Executor workers,
    CoordinatorLookups lookups) {
  /**
   * The heartbeat interval while a change is likely. A member learns of one only from a response,
   * so each step of a reconciliation could otherwise take a full interval.
   */
  public static final int SHORT_HEARTBEAT_INTERVAL_MS = 250;

  public int sessionTimeoutMs(String groupId) {
    return GroupConfigKeys.valueOf(
        GroupConfigKeys.SESSION_TIMEOUT_MS,
        groupConfig(groupId),
        config.consumer().sessionTimeoutMs());
  }

  public int heartbeatIntervalMs(String groupId) {
    return GroupConfigKeys.valueOf(
        GroupConfigKeys.HEARTBEAT_INTERVAL_MS,
        groupConfig(groupId),
        config.consumer().heartbeatIntervalMs());
  }

  public StreamsGroupConfig streamsConfig(String groupId) {
    return config.streams().get().overriddenBy(groupConfig(groupId));
  }

  public Map<String, String> groupConfig(String groupId) {
    return cluster.get().configOf(ConfigResource.group(groupId));
  }
}
