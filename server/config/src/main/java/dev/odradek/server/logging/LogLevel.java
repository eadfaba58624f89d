package dev.odradek.server.logging;

import java.util.logging.Level;
import java.util.stream.Stream;

/** Kafka's names for the levels of {@code java.util.logging}, the most verbose first. */
@SuppressWarnings("ImmutableEnumChecker") // A level never changes.
public enum LogLevel {
  TRACE(Level.FINEST),
  DEBUG(Level.FINE),
  INFO(Level.INFO),
  WARN(Level.WARNING),
  ERROR(Level.SEVERE),
  FATAL(Level.OFF);

  final Level level;

  LogLevel(Level level) {
    this.level = level;
  }

  /** Returns the most verbose level that passes the threshold. */
  static LogLevel of(Level threshold) {
    return Stream.of(values())
        .filter(each -> each.level.intValue() >= threshold.intValue())
        .findFirst()
        .orElse(FATAL);
  }
}
