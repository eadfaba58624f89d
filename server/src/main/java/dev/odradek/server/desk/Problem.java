package dev.odradek.server.desk;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;

import dev.odradek.protocol.ErrorCode;

/** Why something cannot be done. The message is for the person who asked. */
public final class Problem extends RuntimeException {
  private final ErrorCode error;

  public Problem(ErrorCode error, String message) {
    super(message, null, false, false);
    this.error = error;
  }

  public static Problem invalid(String message) {
    return new Problem(INVALID_REQUEST, message);
  }

  public ErrorCode error() {
    return error;
  }
}
