package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.TOPIC;
import static dev.odradek.metadata.access.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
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
    return Futures.all(
            request.transactionalIds().stream().distinct().map(id -> describe(caller, id)).toList())
        .thenApply(states -> new DescribeTransactionsResponse().transactionStates(states));
  }

  private CompletableFuture<TransactionState> describe(Caller caller, String id) {
    if (!caller.may(DESCRIBE, TRANSACTIONAL_ID, id)) {
      return completedFuture(
          new TransactionState()
              .transactionalId(id)
              .errorCode(TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
    }
    CompletableFuture<Decision> found =
        id.isEmpty() ? completedFuture(Decision.refused(INVALID_REQUEST)) : transactions.look(id);
    return found.thenApply(decision -> describe(caller, decision).transactionalId(id));
  }

  private static TransactionState describe(Caller caller, Decision decision) {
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
                transaction.partitions().stream()
                    .filter(each -> caller.sees(TOPIC, each.topic()))
                    .toList(),
                (topic, indexes) -> new TopicData().topic(topic).partitions(indexes)));
  }
}
