package dev.odradek.platform;

/** Why the broker cannot start. The message gives cause and cure, and is all the operator sees. */
public final class StartupException extends RuntimeException {
  public StartupException(String message) {
    super(message);
  }

  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }
}
