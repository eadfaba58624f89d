package dev.odradek.server.api.config;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One change to one config key, as in Kafka's class of this name. */
record AlterConfigOp(String name, OpType type, String value) {
  /** The kinds of change, in the order of their ids in IncrementalAlterConfigs. */
  enum OpType {
    SET,
    DELETE,
    APPEND,
    SUBTRACT
  }

  static AlterConfigOp of(String name, int typeId, @Nullable String value) throws ApiException {
    if (typeId < 0 || typeId >= OpType.values().length) {
      throw new ApiException(
          INVALID_REQUEST, "No operation on configs has the number " + typeId + ".");
    }
    OpType type = OpType.values()[typeId];
    if (value == null && type != OpType.DELETE) {
      throw new ApiException(
          INVALID_REQUEST,
          "The config " + quote(name) + " is null. Give it a value, or delete it.");
    }
    return new AlterConfigOp(name, type, requireNonNullElse(value, ""));
  }

  boolean isDelete() {
    return type == OpType.DELETE;
  }

  /**
   * Applies the change to {@code config}. It throws if the result is not a valid value for the key.
   *
   * @param inherited the list to append to or subtract from, if {@code config} has no value for the
   *     key
   */
  void applyTo(Map<String, String> config, ConfigKey<?> key, @Nullable String inherited) {
    if (isDelete()) {
      config.remove(name);
      return;
    }
    String text =
        key.normalize(
            type == OpType.SET
                ? value
                : appendOrSubtract(key, config.getOrDefault(name, inherited)));
    if (text.getBytes(UTF_8).length > Short.MAX_VALUE) {
      throw new ConfigException(name + " would be longer than 32767 bytes. Shorten it.");
    }
    config.put(name, text);
  }

  private String appendOrSubtract(ConfigKey<?> key, @Nullable String current) {
    if (key.type().id() != ConfigType.Id.LIST) {
      throw new ConfigException(
          "Cannot " + type + " with " + name + ", which is not a list. Use SET.");
    }
    Set<Object> items = new LinkedHashSet<>((List<?>) key.parse(requireNonNullElse(current, "")));
    List<?> operands = (List<?>) key.parse(value);
    operands.forEach(type == OpType.APPEND ? items::add : items::remove);
    return items.stream().map(String::valueOf).collect(joining(","));
  }
}
