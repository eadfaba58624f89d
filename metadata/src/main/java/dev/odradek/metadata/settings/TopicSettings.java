package dev.odradek.metadata.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.settings.Origin.Source;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The settings in force for one topic: its own, over the broker's, over the defaults. */
public final class TopicSettings {
  private final Map<String, String> brokerValues;
  private final Map<String, String> overrides;
  private final Map<TopicSetting, Object> values;

  /** The settings of a topic that has none of its own. */
  public TopicSettings(Map<String, String> brokerValues) {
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

  public boolean isCompacted() {
    return ((List<?>) value(TopicSetting.CLEANUP_POLICY)).contains("compact");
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
      String brokerText = brokerValues.get(form.setting().name());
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
      origins.addAll(Origin.among(brokerValues, form.setting()));
    }
    return origins;
  }
}
