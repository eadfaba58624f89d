package dev.odradek.coordinator.transaction;

import dev.odradek.protocol.ErrorCode;

/** The state that an event leaves, which is stored if it is new, and what the asker is told. */
public record TxnTransition(TransactionMetadata transaction, ErrorCode error) {
  public static TxnTransition rejected(ErrorCode error) {
    return new TxnTransition(TransactionMetadata.ABSENT, error);
  }
}
