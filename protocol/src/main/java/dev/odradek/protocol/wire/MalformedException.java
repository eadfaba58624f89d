package dev.odradek.protocol.wire;

/** Bytes that are not what their format says. */
public final class MalformedException extends RuntimeException {
  public MalformedException(String message) {
    super(message, null, false, false); // A peer's mistake needs no stack trace.
  }
}
