package dev.odradek.metadata.config;

import static dev.odradek.metadata.config.TopicConfigKeys.CLEANUP_POLICY;
import static dev.odradek.metadata.config.TopicConfigKeys.MAX_COMPACTION_LAG_MS;
import static dev.odradek.metadata.config.TopicConfigKeys.MESSAGE_TIMESTAMP_TYPE;
import static dev.odradek.metadata.config.TopicConfigKeys.MIN_COMPACTION_LAG_MS;
import static dev.odradek.metadata.config.TopicConfigKeys.REMOTE_STORAGE_ENABLE;
import static dev.odradek.metadata.config.TopicConfigKeys.RETENTION_BYTES;
import static dev.odradek.metadata.config.TopicConfigKeys.RETENTION_MS;
import static dev.odradek.metadata.config.TopicConfigKeys.UNCLEAN_LEADER_ELECTION_ENABLE;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.ConfigOrigin.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The config in force for one topic: its own values over the broker's, and those over the defaults.
 */
public final class TopicConfig extends Config {
  private final BrokerConfigLayers brokerLayers;
  private final Map<String, String> overrides;

  /** Makes the config of a topic that sets nothing itself. */
  public TopicConfig(BrokerConfigLayers brokerLayers) {
    super(inheritedFrom(brokerLayers), TopicConfigKeys::named);
    this.brokerLayers = brokerLayers;
    overrides = Map.of();
  }

  private TopicConfig(TopicConfig defaults, Map<String, String> overrides) {
    super(defaults, overrides, TopicConfigKeys::named);
    this.brokerLayers = defaults.brokerLayers;
    this.overrides = overrides;
  }

  private static Map<String, String> inheritedFrom(BrokerConfigLayers broker) {
    Map<String, String> inherited = new HashMap<>();
    for (ConfigKey<?> key : TopicConfigKeys.ALL) {
      for (ConfigSynonym synonym : TopicConfigKeys.synonymsOf(key)) {
        String text = broker.given(synonym.key().name());
        if (text != null) {
          inherited.putIfAbsent(key.name(), synonym.toTopicText(text));
        }
      }
    }
    return inherited;
  }

  /**
   * Drops the stored values that can be ignored. Old tools write to ZooKeeper without a broker's
   * checks.
   */
  public static Map<String, String> usableAmong(Map<String, String> stored) {
    Map<String, String> usable = new HashMap<>(stored);
    usable
        .entrySet()
        .removeIf(each -> TopicConfigKeys.canBeIgnored(each.getKey(), each.getValue()));
    return Map.copyOf(usable);
  }

  /** Throws {@link ConfigException} for an unknown name or a bad value. */
  public TopicConfig overriddenBy(Map<String, String> topicValues) {
    return topicValues.isEmpty() ? this : new TopicConfig(this, topicValues);
  }

  public int segmentBytes() {
    return get(
        isSet(TopicConfigKeys.INTERNAL_SEGMENT_BYTES)
            ? TopicConfigKeys.INTERNAL_SEGMENT_BYTES
            : TopicConfigKeys.SEGMENT_BYTES);
  }

  public boolean isCompacted() {
    return get(CLEANUP_POLICY).contains("compact");
  }

  public boolean hasRetention() {
    return get(CLEANUP_POLICY).contains("delete");
  }

  public boolean allowsUncleanElection() {
    return get(UNCLEAN_LEADER_ELECTION_ENABLE);
  }

  public boolean hasLogAppendTime() {
    return get(MESSAGE_TIMESTAMP_TYPE).equals("LogAppendTime");
  }

  /** Throws {@link ConfigException} for values that are each valid, but cannot be met. */
  public void checkConsistent() {
    if (get(MIN_COMPACTION_LAG_MS) > get(MAX_COMPACTION_LAG_MS)) {
      throw new ConfigException(
          "min.compaction.lag.ms would be above max.compaction.lag.ms. Lower the one or raise the other.");
    }
    // Where Kafka would accept it, the topic keeps all of its records on the broker's own disk.
    if (get(REMOTE_STORAGE_ENABLE)
        && !"true".equalsIgnoreCase(brokerLayers.given("remote.log.storage.system.enable"))) {
      throw new ConfigException(
          "remote.storage.enable must be false, as Odradek has no tiered storage.");
    }
  }

  /**
   * Checks as {@link #checkConsistent} does, and also rejects a config under which an internal
   * topic would lose records, now or after a change of the broker's defaults.
   */
  public void checkFor(String topicName) {
    checkConsistent();
    if (topicName.equals(Topic.SHARE_GROUP_STATE)) {
      if (isCompacted()
          || !setsNoLimit(RETENTION_MS)
          || !setsNoLimit(RETENTION_BYTES)
          || !overrides.containsKey(CLEANUP_POLICY.name())) {
        throw new ConfigException(
            topicName
                + " would lose what is still in use. Give it cleanup.policy=delete, retention.ms=-1 and retention.bytes=-1.");
      }
      return;
    }
    boolean isOnlyCompacted =
        overrides.containsKey(CLEANUP_POLICY.name()) && isCompacted() && !hasRetention();
    if (Topic.isInternal(topicName) && !isOnlyCompacted) {
      throw new ConfigException(
          topicName
              + " would lose what is still in use, or grow for ever. Give it cleanup.policy=compact.");
    }
  }

  private boolean setsNoLimit(ConfigKey<Long> key) {
    return overrides.containsKey(key.name()) && get(key) < 0;
  }

  /** Returns the names that the topic sets, but that have no effect. */
  public List<String> overridesWithoutEffect() {
    return overrides.keySet().stream()
        .filter(name -> !TopicConfigKeys.named(name).hasEffect())
        .sorted()
        .toList();
  }

  /**
   * Returns the keys that responses list: Kafka's public ones, and any others that the topic sets.
   */
  public List<ConfigKey<?>> shownKeys() {
    return Stream.concat(
            TopicConfigKeys.ALL.stream(),
            TopicConfigKeys.UNLISTED.stream().filter(key -> overrides.containsKey(key.name())))
        .toList();
  }

  /** Returns the value as CreateTopics shows it, which for the topic's own is as it was written. */
  public @Nullable String givenText(ConfigKey<?> key) {
    return overrides.containsKey(key.name()) ? overrides.get(key.name()) : text(key);
  }

  /** Returns every place where the key has a value, highest precedence first. */
  public List<ConfigOrigin> origins(ConfigKey<?> key) {
    return withOwn(key, brokerLayers.origins(brokerKeysOf(key)));
  }

  /** Returns those of the origins that DescribeConfigs lists. */
  public List<ConfigOrigin> synonyms(ConfigKey<?> key) {
    List<ConfigKey<?>> brokerKeys = brokerKeysOf(key);
    return withOwn(
        key,
        brokerKeys.isEmpty()
            ? List.of()
            : brokerLayers.synonyms(brokerKeys.get(0).name(), brokerKeys));
  }

  private static List<ConfigKey<?>> brokerKeysOf(ConfigKey<?> key) {
    return TopicConfigKeys.synonymsOf(key).stream().<ConfigKey<?>>map(ConfigSynonym::key).toList();
  }

  private List<ConfigOrigin> withOwn(ConfigKey<?> key, List<ConfigOrigin> inherited) {
    List<ConfigOrigin> origins = new ArrayList<>(inherited);
    if (overrides.containsKey(key.name())) {
      origins.add(0, new ConfigOrigin(key.name(), text(key), Source.TOPIC));
    }
    return origins;
  }
}
