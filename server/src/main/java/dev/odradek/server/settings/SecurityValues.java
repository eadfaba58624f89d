package dev.odradek.server.settings;

import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.InvalidSettingException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The security settings as the broker, one listener, or one mechanism on it has them.
 *
 * @param prefixes those under which a value is looked for, the most particular first
 */
public record SecurityValues(BrokerValues values, List<String> prefixes) {
  public SecurityValues ofListener(String name) {
    return within(SecuritySetting.LISTENER_PREFIX + name);
  }

  public SecurityValues ofMechanism(String name) {
    return within(prefixes.get(0) + name);
  }

  private SecurityValues within(String prefix) {
    return new SecurityValues(
        values,
        Stream.concat(Stream.of(prefix.toLowerCase(Locale.ROOT) + "."), prefixes.stream())
            .toList());
  }

  /** Leaves out what was set for the whole broker. */
  public SecurityValues own() {
    return new SecurityValues(values, prefixes.subList(0, prefixes.size() - 1));
  }

  /** The key that gives the value in force, for a message to name. */
  public String key(SecuritySetting setting) {
    for (String prefix : prefixes) {
      if (values.given(prefix + setting.key()) != null) {
        return prefix + setting.key();
      }
    }
    return setting.key();
  }

  public @Nullable String find(SecuritySetting setting) {
    for (String prefix : prefixes) {
      String text = values.given(prefix + setting.key());
      if (text != null) {
        return text;
      }
    }
    return setting.setting().defaultText();
  }

  /** For a setting that has a default. */
  public String text(SecuritySetting setting) {
    return requireNonNull(find(setting));
  }

  public long int64(SecuritySetting setting) {
    return Long.parseLong(text(setting));
  }

  public boolean flag(SecuritySetting setting) {
    return Boolean.parseBoolean(find(setting));
  }

  public List<String> list(SecuritySetting setting) {
    String text = find(setting);
    return text == null || text.isEmpty() ? List.of() : List.of(text.split(","));
  }

  /** The reason finishes a sentence that starts with the setting's key. */
  public InvalidSettingException invalid(SecuritySetting setting, String reason) {
    return new InvalidSettingException(key(setting) + " " + reason);
  }
}
