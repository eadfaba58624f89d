package dev.odradek.coordinator.transaction;

import dev.odradek.protocol.ErrorCode;

/**
 * The result of an event in the {@link TransactionStateMachine}.
 *
 * @param transaction the id's state after the event, which the shard appends if it has changed
 * @param error what the client is told. An error can come with a new state, as when InitProducerId
 *     starts an abort
 */
public record TxnTransition(TransactionMetadata transaction, ErrorCode error) {
  public static TxnTransition rejected(ErrorCode error) {
    return new TxnTransition(TransactionMetadata.ABSENT, error);
  }
}
