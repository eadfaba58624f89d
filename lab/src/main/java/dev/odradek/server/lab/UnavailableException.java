package dev.odradek.server.lab;

/**
 * Thrown when some state cannot be read now, but may be readable later. {@link Poller} retries on
 * it.
 */
final class UnavailableException extends IllegalStateException {
  UnavailableException(String reason) {
    super(reason + ".");
  }
}
