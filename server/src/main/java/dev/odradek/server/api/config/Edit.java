package dev.odradek.server.api.config;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.ConfigType;
import dev.odradek.metadata.settings.InvalidSettingException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One change to one setting. */
record Edit(String name, Operation operation, String value) {
  /** In the order of their ids in IncrementalAlterConfigs. */
  enum Operation {
    SET,
    DELETE,
    APPEND,
    SUBTRACT
  }

  static Edit of(String name, int operationId, @Nullable String value) throws Refusal {
    if (operationId < 0 || operationId >= Operation.values().length) {
      throw new Refusal(
          INVALID_REQUEST, "No operation on settings has the number " + operationId + ".");
    }
    Operation operation = Operation.values()[operationId];
    if (value == null && operation != Operation.DELETE) {
      throw new Refusal(
          INVALID_REQUEST,
          "The setting " + quote(name) + " is null. Give it a value, or delete it.");
    }
    return new Edit(name, operation, requireNonNullElse(value, ""));
  }

  boolean deletes() {
    return operation == Operation.DELETE;
  }

  /**
   * Throws {@link InvalidSettingException} if the result is no value of the setting.
   *
   * @param inherited what a list starts from if it has no value of its own
   */
  void applyTo(Map<String, String> settings, ConfigKey<?> setting, @Nullable String inherited) {
    if (deletes()) {
      settings.remove(name);
      return;
    }
    String text =
        setting.normalize(
            operation == Operation.SET
                ? value
                : editedList(setting, settings.getOrDefault(name, inherited)));
    if (text.getBytes(UTF_8).length > Short.MAX_VALUE) {
      throw new InvalidSettingException(name + " would be longer than 32767 bytes. Shorten it.");
    }
    settings.put(name, text);
  }

  private String editedList(ConfigKey<?> setting, @Nullable String present) {
    if (setting.type().id() != ConfigType.Id.LIST) {
      throw new InvalidSettingException(
          "Cannot " + operation + " with " + name + ", which is not a list. Use SET.");
    }
    Set<Object> items =
        new LinkedHashSet<>((List<?>) setting.parse(requireNonNullElse(present, "")));
    List<?> named = (List<?>) setting.parse(value);
    named.forEach(operation == Operation.APPEND ? items::add : items::remove);
    return items.stream().map(String::valueOf).collect(joining(","));
  }
}
