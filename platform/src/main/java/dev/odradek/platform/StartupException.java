package dev.odradek.platform;

/**
 * The reason why the broker cannot start. The operator sees only the message, so it names the cause
 * and the cure.
 */
public final class StartupException extends RuntimeException {
  public StartupException(String message) {
    super(message);
  }

  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }
}
