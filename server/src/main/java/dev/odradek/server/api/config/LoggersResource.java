package dev.odradek.server.api.config;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_CONFIG;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.admin.Refusal;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.ConfigType;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.Origin;
import dev.odradek.server.logging.LogLevel;
import dev.odradek.server.logging.Loggers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The levels of this broker's loggers. */
record LoggersResource(SettingsOwner owner) implements Resource {
  private static ConfigKey<?> setting(String logger) {
    return new ConfigKey<>(
        logger,
        ConfigType.oneOf(Stream.of(LogLevel.values()).map(LogLevel::name).toArray(String[]::new)),
        null,
        "How much this part of the broker logs.");
  }

  private static void checkInUse() throws Refusal {
    if (!Loggers.areInUse()) {
      throw new Refusal(
          INVALID_REQUEST,
          "This broker logs through the application that it runs in. Set the levels there.");
    }
  }

  @Override
  public Stream<Shown> show() throws Refusal {
    checkInUse();
    return Loggers.NAMES.stream()
        .map(
            name -> {
              String level = Loggers.levelOf(name).name();
              return new Shown(
                  setting(name),
                  level,
                  List.of(new Origin(name, level, Origin.Source.LOGGER)),
                  false);
            });
  }

  @Override
  public Map<String, String> revise(Map<String, String> stored, List<Edit> edits) throws Refusal {
    checkInUse();
    Map<String, String> next = new HashMap<>(stored);
    for (Edit edit : edits) {
      if (!Loggers.NAMES.contains(edit.name())) {
        throw new Refusal(
            INVALID_CONFIG,
            "There is no logger "
                + quote(edit.name())
                + ". There are: "
                + String.join(", ", Loggers.NAMES)
                + ".");
      }
      if (edit.deletes()
          ? edit.name().equals(Loggers.ROOT)
          : edit.operation() != Edit.Operation.SET) {
        throw new Refusal(
            INVALID_REQUEST,
            "Cannot " + edit.operation() + " the level of " + edit.name() + ". Use SET.");
      }
      try {
        edit.applyTo(next, setting(edit.name()), null);
      } catch (InvalidSettingException e) {
        throw new Refusal(INVALID_CONFIG, requireNonNull(e.getMessage()));
      }
    }
    return next;
  }

  @Override
  public List<String> idleAmong(List<Edit> edits) {
    return List.of();
  }
}
