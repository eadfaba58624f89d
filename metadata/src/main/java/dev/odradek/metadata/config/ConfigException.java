package dev.odradek.metadata.config;

/** A config's name or value is wrong. The message says how, and what would be right. */
public final class ConfigException extends RuntimeException {
  public ConfigException(String message) {
    super(message);
  }
}
