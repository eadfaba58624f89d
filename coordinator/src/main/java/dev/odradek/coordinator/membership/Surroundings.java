package dev.odradek.coordinator.membership;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.GroupConfigKeys;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What a group knows of its broker.
 *
 * @param workers match patterns against the topics
 */
public record Surroundings(
    GroupSettings settings, Supplier<ClusterSnapshot> cluster, Executor workers) {
  public int sessionTimeoutMs(String groupId) {
    return GroupConfigKeys.valueOf(
        GroupConfigKeys.SESSION_TIMEOUT_MS,
        ownSettings(groupId),
        settings.consumer().sessionTimeoutMs());
  }

  public int heartbeatIntervalMs(String groupId) {
    return GroupConfigKeys.valueOf(
        GroupConfigKeys.HEARTBEAT_INTERVAL_MS,
        ownSettings(groupId),
        settings.consumer().heartbeatIntervalMs());
  }

  private Map<String, String> ownSettings(String groupId) {
    return cluster.get().settingsOf(SettingsOwner.group(groupId));
  }
}
