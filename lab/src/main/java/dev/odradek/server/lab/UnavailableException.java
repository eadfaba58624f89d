package dev.odradek.server.lab;

/** What was asked cannot be seen now, but may be later. */
final class UnavailableException extends IllegalStateException {
  UnavailableException(String reason) {
    super(reason + ".");
  }
}
