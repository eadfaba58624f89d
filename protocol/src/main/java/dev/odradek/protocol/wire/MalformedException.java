package dev.odradek.protocol.wire;

/** A message or a batch does not follow its format. */
public final class MalformedException extends RuntimeException {
  public MalformedException(String message) {
    // The mistake is the sender's, so a stack trace would be of no use.
    super(message, null, false, false);
  }
}
