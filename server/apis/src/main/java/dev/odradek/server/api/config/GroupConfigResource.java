package dev.odradek.server.api.config;

import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_MAX_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_MAX_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_MIN_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_MIN_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_SESSION_TIMEOUT_MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigOrigin;
import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.server.config.BrokerConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A group's config. It can be set before the group exists, and it stays when the group is deleted.
 */
record GroupConfigResource(String groupId, Cluster cluster, BrokerConfig brokerConfig)
    implements ConfigurableResource {
  /**
   * With this limit and the one on an id's length, the list of configured groups fits in one
   * ZooKeeper response.
   */
  private static final int MAX_GROUPS = 1000;

  private static final int MAX_ID_BYTES = 255;

  /** The broker config keys that hold the default and the bounds of a group config key. */
  private record BrokerKeys(
      ConfigKey<Integer> fallback, ConfigKey<Integer> min, ConfigKey<Integer> max) {
    static BrokerKeys of(ConfigKey<Integer> key) {
      return key.equals(GroupConfigKeys.SESSION_TIMEOUT_MS)
          ? new BrokerKeys(
              GROUP_CONSUMER_SESSION_TIMEOUT_MS,
              GROUP_CONSUMER_MIN_SESSION_TIMEOUT_MS,
              GROUP_CONSUMER_MAX_SESSION_TIMEOUT_MS)
          : new BrokerKeys(
              GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS,
              GROUP_CONSUMER_MIN_HEARTBEAT_INTERVAL_MS,
              GROUP_CONSUMER_MAX_HEARTBEAT_INTERVAL_MS);
    }
  }

  @Override
  public ConfigResource id() throws ApiException {
    if (groupId.isEmpty() || groupId.getBytes(UTF_8).length > MAX_ID_BYTES) {
      throw new ApiException(
          INVALID_REQUEST,
          "To have configs, a group needs an id of 1 to " + MAX_ID_BYTES + " bytes.");
    }
    return ConfigResource.group(groupId);
  }

  @Override
  public Stream<ConfigEntry> describe() throws ApiException {
    Map<String, String> overrides = cluster.snapshot().configOf(id());
    return GroupConfigKeys.ALL.stream()
        .map(
            each -> {
              String name = each.name();
              List<ConfigOrigin> origins =
                  new ArrayList<>(brokerConfig.layers().origins(BrokerKeys.of(each).fallback()));
              if (overrides.containsKey(name)) {
                origins.add(
                    0, new ConfigOrigin(name, overrides.get(name), ConfigOrigin.Source.GROUP));
              }
              return new ConfigEntry(
                  each, String.valueOf(valueOf(each, overrides)), origins, false);
            });
  }

  private int valueOf(ConfigKey<Integer> key, Map<String, String> overrides) {
    return GroupConfigKeys.valueOf(key, overrides, brokerConfig.get(BrokerKeys.of(key).fallback()));
  }

  @Override
  public Map<String, String> alter(Map<String, String> stored, List<AlterConfigOp> ops)
      throws ApiException {
    Map<String, String> updated = new HashMap<>(stored);
    try {
      for (AlterConfigOp op : ops) {
        if (op.isDelete()) {
          updated.remove(op.name());
        } else {
          ConfigKey<Integer> key = GroupConfigKeys.named(op.name());
          op.applyTo(updated, key, null);
          checkBounds(key, valueOf(key, updated));
        }
      }
    } catch (ConfigException e) {
      throw new ApiException(INVALID_CONFIG, requireNonNull(e.getMessage()));
    }
    if (valueOf(GroupConfigKeys.SESSION_TIMEOUT_MS, updated)
        <= valueOf(GroupConfigKeys.HEARTBEAT_INTERVAL_MS, updated)) {
      throw new ApiException(
          INVALID_CONFIG,
          "consumer.session.timeout.ms has to be above consumer.heartbeat.interval.ms.");
    }
    if (stored.isEmpty()
        && !updated.isEmpty()
        && cluster.snapshot().groupsWithConfigs().count() >= MAX_GROUPS) {
      throw new ApiException(
          POLICY_VIOLATION, MAX_GROUPS + " groups already have configs. Delete those of another.");
    }
    return updated;
  }

  private void checkBounds(ConfigKey<Integer> key, int value) {
    BrokerKeys brokerKeys = BrokerKeys.of(key);
    if (value < brokerConfig.get(brokerKeys.min()) || value > brokerConfig.get(brokerKeys.max())) {
      throw new ConfigException(
          "%s has to be from %d to %d, which are the broker's %s and %s."
              .formatted(
                  key.name(),
                  brokerConfig.get(brokerKeys.min()),
                  brokerConfig.get(brokerKeys.max()),
                  brokerKeys.min().name(),
                  brokerKeys.max().name()));
    }
  }

  @Override
  public List<String> keysWithoutEffect(List<AlterConfigOp> ops) {
    return List.of();
  }
}
