package dev.odradek.server.api.config;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.POLICY_VIOLATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigOrigin;
import dev.odradek.metadata.config.NameSuggester;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.KafkaConfigs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group's config. It can be set before the group exists, and it stays when the group is deleted.
 * A broker config whose name is "group." and the group config's name gives the default, and two
 * more with "min." and "max." give the bounds.
 */
record GroupConfigResource(String groupId, Cluster cluster, BrokerConfig brokerConfig)
    implements ConfigurableResource {
  /**
   * With this limit and the one on an id's length, the list of configured groups fits in one
   * ZooKeeper response.
   */
  private static final int MAX_GROUPS = 1000;

  private static final int MAX_ID_BYTES = 255;
  private static final int MAX_VALUE_CHARACTERS = 1000;
  private static final String STREAMS_ASSIGNOR = "streams.assignor.name";

  private void requireId() throws ApiException {
    if (groupId.isEmpty()) {
      throw new ApiException(
          INVALID_REQUEST,
          "The group's id is empty. Set defaults for groups in the brokers' configs.");
    }
  }

  @Override
  public ConfigResource id() throws ApiException {
    requireId();
    if (groupId.getBytes(UTF_8).length > MAX_ID_BYTES) {
      throw new ApiException(
          INVALID_REQUEST,
          "To have configs, a group needs an id of at most " + MAX_ID_BYTES + " bytes.");
    }
    return ConfigResource.group(groupId);
  }

  @Override
  public @Nullable ConfigKey<?> keyOf(String name) {
    return KafkaConfigs.groupKey(name);
  }

  @Override
  public Stream<ConfigEntry> describe() throws ApiException {
    requireId();
    Map<String, String> own = cluster.snapshot().configOf(ConfigResource.group(groupId));
    return Stream.concat(
            KafkaConfigs.listedGroupNames(),
            KafkaConfigs.groupNames().stream()
                .filter(
                    name ->
                        own.containsKey(name)
                            || brokerConfig.layers().given("group." + name) != null))
        .distinct()
        .map(name -> entry(requireNonNull(keyOf(name)), own));
  }

  private ConfigEntry entry(ConfigKey<?> key, Map<String, String> own) {
    ConfigKey<?> brokerKey = brokerKeyOf(key.name());
    List<ConfigOrigin> synonyms =
        new ArrayList<>(
            brokerKey == null
                ? List.of(
                    new ConfigOrigin(key.name(), key.defaultText(), ConfigOrigin.Source.DEFAULT))
                : brokerConfig.layers().origins(List.of(brokerKey)));
    String value = valueOf(key, own);
    if (own.containsKey(key.name())) {
      synonyms.add(0, new ConfigOrigin(key.name(), value, ConfigOrigin.Source.GROUP));
    }
    return new ConfigEntry(key, value, synonyms, false)
        .hiddenIf(
            brokerKey != null
                && !own.containsKey(key.name())
                && brokerConfig.layers().isProvided(brokerKey.name()));
  }

  private static @Nullable ConfigKey<?> brokerKeyOf(String name) {
    String brokerName = name.equals(STREAMS_ASSIGNOR) ? "group.streams.assignors" : "group." + name;
    // The broker's own declaration has the default that is in effect, which may not be Kafka's.
    return KafkaConfigs.kafkasBrokerKey(brokerName) == null
        ? null
        : KafkaConfigs.brokerKey(brokerName);
  }

  private String valueOf(ConfigKey<?> key, Map<String, String> own) {
    ConfigKey<?> brokerKey = brokerKeyOf(key.name());
    String inherited =
        brokerKey == null ? requireNonNull(key.defaultText()) : brokerValue(brokerKey);
    return normalized(
        key,
        own.get(key.name()),
        key.name().equals(STREAMS_ASSIGNOR) ? inherited.replaceFirst(",.*", "") : inherited);
  }

  private String brokerValue(ConfigKey<?> key) {
    return normalized(
        key, brokerConfig.layers().given(key.name()), requireNonNull(key.defaultText()));
  }

  /** A stored value may be damaged, and a broker's value that has no effect is not checked. */
  private static String normalized(ConfigKey<?> key, @Nullable String text, String fallback) {
    try {
      return text == null ? fallback : key.normalize(text);
    } catch (ConfigException e) {
      return fallback;
    }
  }

  @Override
  public Map<String, String> alter(Map<String, String> stored, List<AlterConfigOp> ops)
      throws ApiException {
    Map<String, String> updated = new HashMap<>(stored);
    try {
      for (AlterConfigOp op : ops) {
        op.applyTo(updated, null);
        if (!op.isDelete()) {
          check(op.name(), requireNonNull(updated.get(op.name())));
        }
      }
      for (String kind : List.of("consumer", "share", "streams")) {
        String session = kind + ".session.timeout.ms";
        String heartbeat = kind + ".heartbeat.interval.ms";
        if ((updated.containsKey(session) || updated.containsKey(heartbeat))
            && numberOf(session, updated) <= numberOf(heartbeat, updated)) {
          throw new ConfigException(session + " has to be above " + heartbeat + ".");
        }
      }
    } catch (ConfigException e) {
      throw new ApiException(INVALID_CONFIG, requireNonNull(e.getMessage()));
    }
    if (!updated.isEmpty()
        && cluster.snapshot().groupsWithConfigs().filter(id -> !id.equals(groupId)).count()
            >= MAX_GROUPS) {
      throw new ApiException(
          POLICY_VIOLATION, MAX_GROUPS + " groups already have configs. Delete those of another.");
    }
    return updated;
  }

  private long numberOf(String name, Map<String, String> own) {
    return Long.parseLong(valueOf(requireNonNull(keyOf(name)), own));
  }

  private void check(String name, String text) {
    ConfigKey<?> key = keyOf(name);
    if (key == null) {
      throw new ConfigException(
          "Unknown group config name: "
              + quote(name)
              + "."
              + NameSuggester.suggestion(name, KafkaConfigs.groupNames()));
    }
    if (text.length() > MAX_VALUE_CHARACTERS) {
      throw new ConfigException(
          name + " is longer than " + MAX_VALUE_CHARACTERS + " characters. Shorten it.");
    }
    if (key.parse(text) instanceof Number number) {
      ConfigKey<?> min = boundOf(name, "min");
      ConfigKey<?> max = boundOf(name, "max");
      if (min != null && number.longValue() < Long.parseLong(brokerValue(min))) {
        throw outOfBounds(name, "at least", min);
      }
      if (max != null && number.longValue() > Long.parseLong(brokerValue(max))) {
        throw outOfBounds(name, "at most", max);
      }
    }
  }

  private static @Nullable ConfigKey<?> boundOf(String name, String bound) {
    return KafkaConfigs.kafkasBrokerKey(
        "group." + name.replaceFirst("\\.(num\\.)?", "." + bound + "."));
  }

  private ConfigException outOfBounds(String name, String side, ConfigKey<?> bound) {
    return new ConfigException(
        "%s has to be %s the broker's %s%s."
            .formatted(
                name,
                side,
                bound.name(),
                brokerConfig.layers().isProvided(bound.name())
                    ? ""
                    : ", which is " + brokerValue(bound)));
  }
}
