package dev.odradek.metadata.settings;

/** A setting's name or value is wrong. The message says how, and what would be right. */
public final class InvalidSettingException extends RuntimeException {
  public InvalidSettingException(String message) {
    super(message);
  }
}
