package dev.odradek.server.api.config;

import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_MAX_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_MAX_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_MIN_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_MIN_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.GROUP_CONSUMER_SESSION_TIMEOUT_MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.GroupConfigKeys;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.Origin;
import dev.odradek.server.settings.BrokerSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A group's settings. It can have them before it exists, and keeps them when it is deleted. */
record GroupResource(String id, Cluster cluster, BrokerSettings broker) implements Resource {
  /** With these, the list of them fits in one answer from ZooKeeper. */
  private static final int MAX_GROUPS = 1000;

  private static final int MAX_ID_BYTES = 255;

  /** The broker's settings that give a group's its default and its bounds. */
  private record Family(
      ConfigKey<Integer> fallback, ConfigKey<Integer> min, ConfigKey<Integer> max) {
    static Family of(ConfigKey<Integer> setting) {
      return setting.equals(GroupConfigKeys.SESSION_TIMEOUT_MS)
          ? new Family(
              GROUP_CONSUMER_SESSION_TIMEOUT_MS,
              GROUP_CONSUMER_MIN_SESSION_TIMEOUT_MS,
              GROUP_CONSUMER_MAX_SESSION_TIMEOUT_MS)
          : new Family(
              GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS,
              GROUP_CONSUMER_MIN_HEARTBEAT_INTERVAL_MS,
              GROUP_CONSUMER_MAX_HEARTBEAT_INTERVAL_MS);
    }
  }

  @Override
  public SettingsOwner owner() throws Refusal {
    if (id.isEmpty() || id.getBytes(UTF_8).length > MAX_ID_BYTES) {
      throw new Refusal(
          INVALID_REQUEST,
          "To have settings, a group needs an id of 1 to " + MAX_ID_BYTES + " bytes.");
    }
    return SettingsOwner.group(id);
  }

  @Override
  public Stream<Shown> show() throws Refusal {
    Map<String, String> own = cluster.snapshot().settingsOf(owner());
    return GroupConfigKeys.ALL.stream()
        .map(
            each -> {
              String name = each.name();
              List<Origin> origins =
                  new ArrayList<>(broker.values().origins(Family.of(each).fallback()));
              if (own.containsKey(name)) {
                origins.add(0, new Origin(name, own.get(name), Origin.Source.GROUP));
              }
              return new Shown(each, String.valueOf(valueOf(each, own)), origins, false);
            });
  }

  private int valueOf(ConfigKey<Integer> setting, Map<String, String> own) {
    return GroupConfigKeys.valueOf(setting, own, broker.get(Family.of(setting).fallback()));
  }

  @Override
  public Map<String, String> revise(Map<String, String> stored, List<Edit> edits) throws Refusal {
    Map<String, String> next = new HashMap<>(stored);
    try {
      for (Edit edit : edits) {
        if (edit.deletes()) {
          next.remove(edit.name());
        } else {
          ConfigKey<Integer> setting = GroupConfigKeys.named(edit.name());
          edit.applyTo(next, setting, null);
          checkBounds(setting, valueOf(setting, next));
        }
      }
    } catch (InvalidSettingException e) {
      throw new Refusal(INVALID_CONFIG, requireNonNull(e.getMessage()));
    }
    if (valueOf(GroupConfigKeys.SESSION_TIMEOUT_MS, next)
        <= valueOf(GroupConfigKeys.HEARTBEAT_INTERVAL_MS, next)) {
      throw new Refusal(
          INVALID_CONFIG,
          "consumer.session.timeout.ms has to be above consumer.heartbeat.interval.ms.");
    }
    if (stored.isEmpty()
        && !next.isEmpty()
        && cluster.snapshot().groupsWithSettings().count() >= MAX_GROUPS) {
      throw new Refusal(
          POLICY_VIOLATION, MAX_GROUPS + " groups already have settings. Delete those of another.");
    }
    return next;
  }

  private void checkBounds(ConfigKey<Integer> setting, int value) {
    Family family = Family.of(setting);
    if (value < broker.get(family.min()) || value > broker.get(family.max())) {
      throw new InvalidSettingException(
          "%s has to be from %d to %d, which are the broker's %s and %s."
              .formatted(
                  setting.name(),
                  broker.get(family.min()),
                  broker.get(family.max()),
                  family.min().name(),
                  family.max().name()));
    }
  }

  @Override
  public List<String> idleAmong(List<Edit> edits) {
    return List.of();
  }
}
