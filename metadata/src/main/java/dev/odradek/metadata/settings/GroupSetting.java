package dev.odradek.metadata.settings;

import static dev.odradek.platform.UserText.quote;

import java.util.Map;
import java.util.stream.Stream;

/** The settings that a group of the consumer protocol can have of its own. */
@SuppressWarnings("ImmutableEnumChecker") // Settings are records of immutable parts.
public enum GroupSetting {
  SESSION_TIMEOUT_MS(
      "consumer.session.timeout.ms", "How long a member may be silent before it is removed."),
  HEARTBEAT_INTERVAL_MS(
      "consumer.heartbeat.interval.ms", "How often a member of a settled group reports.");

  private final Setting setting;

  GroupSetting(String name, String meaning) {
    setting = new Setting(name, Domain.int32(1), null, meaning);
  }

  public static GroupSetting named(String name) {
    return Stream.of(values())
        .filter(each -> each.setting.name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new InvalidSettingException(
                    "A group has no setting %s. It has %s and %s."
                        .formatted(
                            quote(name),
                            SESSION_TIMEOUT_MS.setting.name(),
                            HEARTBEAT_INTERVAL_MS.setting.name())));
  }

  public Setting setting() {
    return setting;
  }

  /** A value that was damaged in the store counts as not set. */
  public int valueIn(Map<String, String> own, int inherited) {
    String text = own.get(setting.name());
    try {
      return text == null ? inherited : ((Long) setting.parse(text)).intValue();
    } catch (InvalidSettingException e) {
      return inherited;
    }
  }
}
