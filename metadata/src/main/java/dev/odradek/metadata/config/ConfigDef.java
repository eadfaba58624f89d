package dev.odradek.metadata.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects the keys that one class declares, in order. It changes only while that class is
 * initialized.
 */
public final class ConfigDef {
  private final Map<String, ConfigKey<?>> keys = new LinkedHashMap<>();

  /** Declares a key. The default is given as it would be written in a file, and is parsed here. */
  public <T> ConfigKey<T> define(
      String name, ConfigType<T> type, @Nullable Object defaultValue, String documentation) {
    var key =
        new ConfigKey<>(
            name, type, defaultValue == null ? null : defaultValue.toString(), documentation);
    keys.put(name, key);
    return key;
  }

  public @Nullable ConfigKey<?> find(String name) {
    return keys.get(name);
  }

  public List<ConfigKey<?>> keys() {
    return List.copyOf(keys.values());
  }
}
