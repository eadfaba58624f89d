package dev.odradek.server.settings;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.BrokerSetting.BROKER_ID;
import static dev.odradek.server.settings.BrokerSetting.GROUP_MAX_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerSetting.GROUP_MIN_SESSION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerSetting.LOG_DIR;
import static dev.odradek.server.settings.BrokerSetting.LOG_DIRS;
import static dev.odradek.server.settings.BrokerSetting.NODE_ID;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.Origin;
import dev.odradek.metadata.settings.Setting;
import dev.odradek.metadata.settings.TopicSetting;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.platform.StartupException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A broker's settings, each of which has been checked. */
public final class BrokerSettings {
  /** Every setting that is checked and shown, by name. One with no meaning has no effect. */
  public static final Map<String, Setting> DECLARED = declare();

  private final Map<String, String> given;
  private final Map<String, String> values = new HashMap<>();
  private final TopicSettings topicDefaults;
  private final List<Listener> listeners;

  /** Throws {@link StartupException} for a bad value, or one that asks for what cannot be done. */
  public BrokerSettings(Map<String, String> given) {
    this.given = Map.copyOf(given);
    Unsupported.refuse(given);
    try {
      given.forEach(this::take);
      settleNodeId();
      topicDefaults = new TopicSettings(values);
      listeners = Listener.allIn(this);
    } catch (InvalidSettingException e) {
      throw new StartupException(requireNonNull(e.getMessage()), e);
    }
    if (int32(GROUP_MIN_SESSION_TIMEOUT_MS) > int32(GROUP_MAX_SESSION_TIMEOUT_MS)) {
      throw new StartupException(
          "group.min.session.timeout.ms is above group.max.session.timeout.ms, so no consumer could join a group. Lower the one or raise the other.");
    }
  }

  private static Map<String, Setting> declare() {
    Map<String, Setting> all = new LinkedHashMap<>();
    for (BrokerSetting each : BrokerSetting.values()) {
      all.put(each.key(), each.setting());
    }
    for (TopicSetting each : TopicSetting.values()) {
      each.brokerForms().forEach(form -> all.put(form.setting().name(), form.setting()));
    }
    return Collections.unmodifiableMap(all);
  }

  private void take(String key, String text) {
    Setting setting = DECLARED.get(key);
    // "broker.rack=" is how a template says that there is none.
    if (setting != null && !(text.isBlank() && setting.defaultText() == null)) {
      values.put(key, setting.normalize(text));
    }
  }

  private void settleNodeId() {
    if (int32(BROKER_ID) >= 0) {
      values.putIfAbsent(NODE_ID.key(), String.valueOf(int32(BROKER_ID)));
      if (int32(NODE_ID) != int32(BROKER_ID)) {
        throw new InvalidSettingException(
            "node.id is %d, but broker.id, its older name, is %d. Remove one of them."
                .formatted(int32(NODE_ID), int32(BROKER_ID)));
      }
    }
    values.put(BROKER_ID.key(), String.valueOf(int32(NODE_ID)));
  }

  /** One line for each setting that will not do what its author meant. */
  public List<String> warnings() {
    return Warnings.about(given.keySet(), this);
  }

  public int nodeId() {
    return int32(NODE_ID);
  }

  public Path dataFolder() {
    BrokerSetting source = isSet(LOG_DIRS) ? LOG_DIRS : LOG_DIR;
    try {
      return Path.of(
              list(source).stream()
                  .findFirst()
                  .orElseThrow(
                      () ->
                          new StartupException(
                              source.key()
                                  + " is empty. Name a folder, or leave the setting out.")))
          .toAbsolutePath()
          .normalize();
    } catch (InvalidPathException e) {
      throw new StartupException(
          "Invalid value %s for %s: %s. Name another folder."
              .formatted(quote(e.getInput()), source.key(), e.getReason()),
          e);
    }
  }

  /** The listeners for clients. There is at least one. */
  public List<Listener> listeners() {
    return listeners;
  }

  public TopicSettings topicDefaults() {
    return topicDefaults;
  }

  public boolean isSet(BrokerSetting setting) {
    return values.containsKey(setting.key());
  }

  public long int64(BrokerSetting setting) {
    return (Long) value(setting);
  }

  public int int32(BrokerSetting setting) {
    return Math.toIntExact(int64(setting));
  }

  public boolean flag(BrokerSetting setting) {
    return (Boolean) value(setting);
  }

  public List<String> list(BrokerSetting setting) {
    return text(setting.setting()) == null
        ? List.of()
        : ((List<?>) value(setting)).stream().map(String::valueOf).toList();
  }

  private Object value(BrokerSetting setting) {
    return setting.setting().parse(requireNonNull(text(setting.setting())));
  }

  /** The value in force, as DescribeConfigs shows it. */
  public @Nullable String text(Setting setting) {
    return values.containsKey(setting.name()) ? values.get(setting.name()) : setting.defaultText();
  }

  public List<Origin> origins(Setting setting) {
    return Origin.among(values, setting);
  }
}
