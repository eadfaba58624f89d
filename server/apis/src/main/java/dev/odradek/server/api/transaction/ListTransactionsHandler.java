package dev.odradek.server.api.transaction;

import static dev.odradek.metadata.security.ResourceType.TRANSACTIONAL_ID;
import static dev.odradek.protocol.ErrorCode.INVALID_REGULAR_EXPRESSION;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.odradek.coordinator.TransactionCoordinator;
import dev.odradek.coordinator.pattern.ClientPattern;
import dev.odradek.coordinator.transaction.TransactionState;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ListTransactionsRequest;
import dev.odradek.protocol.message.ListTransactionsResponse;
import dev.odradek.server.request.ApiHandler;
import dev.odradek.server.request.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * ListTransactions, v0-2. v1 filters by duration; v2 by a regular expression, which is matched on a
 * worker.
 */
record ListTransactionsHandler(TransactionCoordinator transactions, Clock clock, Executor workers)
    implements ApiHandler<ListTransactionsRequest> {
  /**
   * The valid state filters. They include PrepareEpochFence, which Kafka has and no transaction
   * here is ever in.
   */
  private static final Set<String> STATES =
      Stream.concat(
              Stream.of(TransactionState.values()).map(TransactionState::wireName),
              Stream.of("PrepareEpochFence"))
          .collect(toUnmodifiableSet());

  @Override
  public CompletableFuture<ListTransactionsResponse> handle(
      RequestContext context, ListTransactionsRequest request) {
    return transactions
        .whenAllLoaded()
        .thenApplyAsync(
            error ->
                error == NONE
                    ? list(context, request)
                    : new ListTransactionsResponse().errorCode(error),
            workers);
  }

  private ListTransactionsResponse list(RequestContext context, ListTransactionsRequest request) {
    String pattern = requireNonNullElse(request.transactionalIdPattern(), "");
    Predicate<String> matchesPattern;
    try {
      matchesPattern = pattern.isEmpty() ? id -> true : ClientPattern.compile(pattern);
    } catch (IllegalArgumentException e) {
      return new ListTransactionsResponse().errorCode(INVALID_REGULAR_EXPRESSION);
    }
    Set<String> states = Set.copyOf(request.stateFilters());
    Set<Long> producerIds = Set.copyOf(request.producerIdFilters());
    List<ListTransactionsResponse.TransactionState> found = new ArrayList<>();
    transactions
        .all()
        .forEach(
            (id, each) -> {
              if ((states.isEmpty() || states.contains(each.state().wireName()))
                  && (producerIds.isEmpty() || producerIds.contains(each.producer().id()))
                  && (request.durationFilter() < 0
                      || clock.wallMs() - each.startedMs() > request.durationFilter())
                  && context.canDescribe(TRANSACTIONAL_ID, id)
                  && matchesPattern.test(id)) {
                found.add(
                    new ListTransactionsResponse.TransactionState()
                        .transactionalId(id)
                        .producerId(each.producer().id())
                        .transactionState(each.state().wireName()));
              }
            });
    return new ListTransactionsResponse()
        .unknownStateFilters(
            request.stateFilters().stream()
                .filter(state -> !STATES.contains(state))
                .distinct()
                .toList())
        .transactionStates(found);
  }
}
