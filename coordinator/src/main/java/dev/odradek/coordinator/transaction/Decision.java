package dev.odradek.coordinator.transaction;

import dev.odradek.protocol.ErrorCode;

/** The state that an event leaves, which is stored if it is new, and what the asker is told. */
public record Decision(Transaction transaction, ErrorCode error) {
  public static Decision refused(ErrorCode error) {
    return new Decision(Transaction.ABSENT, error);
  }
}
