package dev.odradek.protocol.record;

/** A batch or record that was being written has exceeded its size limit. */
public final class TooLargeException extends RuntimeException {
  public TooLargeException(int limitBytes) {
    super("it would take more than " + limitBytes + " bytes", null, false, false);
  }
}
