package dev.odradek.server.api.transaction;

import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_NOT_FOUND;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.transaction.Decision;
import dev.odradek.coordinator.transaction.Status;
import dev.odradek.coordinator.transaction.Transaction;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.DescribeTransactionsRequest;
import dev.odradek.protocol.message.DescribeTransactionsResponse;
import dev.odradek.protocol.message.DescribeTransactionsResponse.TopicData;
import dev.odradek.protocol.message.DescribeTransactionsResponse.TransactionState;
import dev.odradek.server.api.ApiHandler;
import dev.odradek.server.api.Caller;
import java.util.concurrent.CompletableFuture;

/** DescribeTransactions, v0. */
public record DescribeTransactionsHandler(TransactionCoordinator transactions)
    implements ApiHandler<DescribeTransactionsRequest> {
  @Override
  public CompletableFuture<DescribeTransactionsResponse> handle(
      Caller caller, DescribeTransactionsRequest request) {
    return Futures.all(request.transactionalIds().stream().distinct().map(this::describe).toList())
        .thenApply(states -> new DescribeTransactionsResponse().transactionStates(states));
  }

  private CompletableFuture<TransactionState> describe(String id) {
    CompletableFuture<Decision> found =
        id.isEmpty() ? completedFuture(Decision.refused(INVALID_REQUEST)) : transactions.look(id);
    return found.thenApply(decision -> describe(decision).transactionalId(id));
  }

  private static TransactionState describe(Decision decision) {
    Transaction transaction = decision.transaction();
    if (transaction.status() == Status.DEAD) {
      return new TransactionState()
          .errorCode(decision.error() == NONE ? TRANSACTIONAL_ID_NOT_FOUND : decision.error());
    }
    return new TransactionState()
        .transactionState(transaction.status().title())
        .transactionTimeoutMs(transaction.timeoutMs())
        .transactionStartTimeMs(transaction.startedMs())
        .producerId(transaction.producer().id())
        .producerEpoch(transaction.producer().epoch())
        .topics(
            TopicPartition.byTopic(
                transaction.partitions(),
                (topic, indexes) -> new TopicData().topic(topic).partitions(indexes)));
  }
}
