package dev.odradek.metadata.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.settings.Origin.Source;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The settings in force for one topic: its own, over the broker's, over the defaults. */
public final class TopicSettings {
  private final BrokerValues brokerValues;
  private final Map<String, String> overrides;
  private final Map<TopicSetting, Object> values;

  /** The settings of a topic that has none of its own. */
  public TopicSettings(BrokerValues brokerValues) {
    this.brokerValues = brokerValues;
    overrides = Map.of();
    values = new EnumMap<>(TopicSetting.class);
    for (TopicSetting setting : TopicSetting.values()) {
      values.put(setting, setting.setting().parse(text(setting)));
    }
  }

  private TopicSettings(TopicSettings defaults, Map<String, String> overrides) {
    this.brokerValues = defaults.brokerValues;
    this.overrides = overrides;
    values = new EnumMap<>(defaults.values);
    overrides.forEach(
        (key, text) -> {
          TopicSetting setting = TopicSetting.named(key);
          values.put(setting, setting.setting().parse(text));
        });
  }

  /** Old tools write to ZooKeeper without asking a broker. */
  public static Map<String, String> usableAmong(Map<String, String> stored) {
    Map<String, String> usable = new HashMap<>(stored);
    usable.entrySet().removeIf(each -> !TopicSetting.mustBeHeeded(each.getKey(), each.getValue()));
    return Map.copyOf(usable);
  }

  /** Throws {@link InvalidSettingException} for an unknown name or a bad value. */
  public TopicSettings overriddenBy(Map<String, String> topicValues) {
    return topicValues.isEmpty() ? this : new TopicSettings(this, topicValues);
  }

  public long int64(TopicSetting setting) {
    return (Long) value(setting);
  }

  public int int32(TopicSetting setting) {
    return Math.toIntExact(int64(setting));
  }

  public double ratio(TopicSetting setting) {
    return (Double) value(setting);
  }

  public boolean isCompacted() {
    return hasCleanupPolicy("compact");
  }

  public boolean hasRetention() {
    return hasCleanupPolicy("delete");
  }

  private boolean hasCleanupPolicy(String policy) {
    return ((List<?>) value(TopicSetting.CLEANUP_POLICY)).contains(policy);
  }

  /** Throws {@link InvalidSettingException} for values that are each allowed, but cannot be met. */
  public void checkConsistent() {
    if (int64(TopicSetting.MIN_COMPACTION_LAG_MS) > int64(TopicSetting.MAX_COMPACTION_LAG_MS)) {
      throw new InvalidSettingException(
          "min.compaction.lag.ms would be above max.compaction.lag.ms. Lower the one or raise the other.");
    }
    if (value(TopicSetting.REMOTE_STORAGE_ENABLE).equals(true)) {
      throw new InvalidSettingException(
          "remote.storage.enable must be false, as Odradek has no tiered storage.");
    }
  }

  /**
   * Also refuses what would cost an internal topic its records, now or after a change of the
   * defaults.
   */
  public void checkFor(String topicName) {
    checkConsistent();
    boolean isOnlyCompacted =
        overrides.containsKey(TopicSetting.CLEANUP_POLICY.key())
            && isCompacted()
            && !hasRetention();
    if (Topic.isInternal(topicName) && !isOnlyCompacted) {
      throw new InvalidSettingException(
          topicName
              + " would lose what is still in use, or grow for ever. Give it cleanup.policy=compact.");
    }
  }

  /** The names of the topic's own settings that do nothing. */
  public List<String> idleOverrides() {
    return overrides.keySet().stream()
        .filter(key -> !TopicSetting.named(key).hasEffect())
        .sorted()
        .toList();
  }

  public boolean allowsUncleanElection() {
    return value(TopicSetting.UNCLEAN_LEADER_ELECTION_ENABLE).equals(true);
  }

  public Set<String> items(TopicSetting setting) {
    return ((List<?>) value(setting)).stream().map(String::valueOf).collect(toUnmodifiableSet());
  }

  public boolean hasLogAppendTime() {
    return value(TopicSetting.MESSAGE_TIMESTAMP_TYPE).equals("LogAppendTime");
  }

  private Object value(TopicSetting setting) {
    return requireNonNull(values.get(setting));
  }

  /** The value in force, as DescribeConfigs shows it. */
  public String text(TopicSetting setting) {
    String text = overrides.get(setting.key());
    for (BrokerForm form : setting.brokerForms()) {
      String brokerText = brokerValues.given(form.setting().name());
      if (text == null && brokerText != null) {
        text = form.toTopicText(brokerText);
      }
    }
    return setting.setting().normalize(requireNonNullElse(text, setting.setting().defaultText()));
  }

  /** Everywhere that the setting has a value, highest precedence first. */
  public List<Origin> origins(TopicSetting setting) {
    List<Origin> origins = new ArrayList<>();
    if (overrides.containsKey(setting.key())) {
      origins.add(new Origin(setting.key(), overrides.get(setting.key()), Source.TOPIC));
    }
    for (BrokerForm form : setting.brokerForms()) {
      origins.addAll(brokerValues.origins(form.setting()));
    }
    return origins;
  }
}
