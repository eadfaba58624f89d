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

  public Map<String, String> groupConfig(String groupId) {
    return cluster.get().configOf(ConfigResource.group(groupId));
  }
}
