package dev.odradek.protocol.record;

/** What was being written has outgrown the room that it was given. */
public final class TooLargeException extends RuntimeException {
  public TooLargeException(int limitBytes) {
    super("it would take more than " + limitBytes + " bytes", null, false, false);
  }
}
