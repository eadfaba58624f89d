package dev.odradek.metadata.admin;

import dev.odradek.protocol.ErrorCode;

/** One item of an admin request cannot be done. The other items go ahead. */
public final class Refusal extends Exception {
  private final ErrorCode error;

  public Refusal(ErrorCode error, String reason) {
    super(reason, null, false, false);
    this.error = error;
  }

  public ErrorCode error() {
    return error;
  }
}
