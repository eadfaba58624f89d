package dev.odradek.server.cli;

/** A command line is invalid. The message says which part. */
final class UsageException extends RuntimeException {
  UsageException(String message) {
    super(message);
  }
}
