package dev.odradek.server.http;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;

import dev.odradek.protocol.ErrorCode;

/**
 * An expected failure of an HTTP request. The error code decides the status, and the message is
 * shown to the client.
 */
public final class HttpApiException extends RuntimeException {
  private final ErrorCode error;

  public HttpApiException(ErrorCode error, String message) {
    super(message, null, false, false);
    this.error = error;
  }

  public static HttpApiException invalid(String message) {
    return new HttpApiException(INVALID_REQUEST, message);
  }

  public ErrorCode error() {
    return error;
  }
}
