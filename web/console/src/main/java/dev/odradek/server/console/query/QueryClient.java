package dev.odradek.server.console.query;

import static dev.odradek.protocol.ErrorCode.THROTTLING_QUOTA_EXCEEDED;
import static java.util.stream.Collectors.toMap;

import dev.odradek.metadata.Cluster;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.EnvelopeResponse;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.request.InterBrokerConnectionPool;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Sends queries to brokers, and waits for their results. A query for this broker goes straight to
 * the {@link QueryDispatcher}, and any other travels in an Envelope request.
 */
public record QueryClient(
    QueryDispatcher local,
    InterBrokerConnectionPool connections,
    Cluster cluster,
    Executor executor,
    Clock clock) {
  /** Leaves the other broker the time to report a timeout of its own. */
  private static final long REMOTE_TIMEOUT_MS = 2L * InternalRequestSender.WRITE_TIMEOUT_MS;

  /** A page that queries several brokers is shown without those that take longer. */
  private static final long FAN_OUT_TIMEOUT_MS = 3000;

  /** Returns one broker's result, or throws {@link HttpApiException}. */
  public <R extends Record> R send(int broker, HttpPrincipal principal, BrokerQuery<R> query) {
    return connections.isSelf(broker)
        ? local.dispatch(principal, query)
        : Awaits.await(sendAsync(broker, principal, query), REMOTE_TIMEOUT_MS);
  }

  /**
   * Sends each broker its own query, all at once, and returns the results by broker. A broker that
   * is late or fails is left out. Authorization and throttling errors are thrown instead, because
   * the user has to see them.
   */
  public <R extends Record> SortedMap<Integer, R> sendEach(
      HttpPrincipal principal, Map<Integer, ? extends BrokerQuery<R>> queryByBroker) {
    Map<Integer, CompletableFuture<R>> pending = new HashMap<>();
    queryByBroker.forEach(
        (broker, query) -> pending.put(broker, sendAsync(broker, principal, query)));
    long deadlineMs = clock.monotonicMs() + FAN_OUT_TIMEOUT_MS;
    SortedMap<Integer, R> results = new TreeMap<>();
    pending.forEach(
        (broker, result) -> {
          try {
            results.put(broker, Awaits.await(result, deadlineMs - clock.monotonicMs()));
          } catch (HttpApiException e) {
            if (e.error().name().endsWith("AUTHORIZATION_FAILED")
                || e.error() == THROTTLING_QUOTA_EXCEEDED) {
              throw e;
            }
          }
        });
    return results;
  }

  /** Sends one query to every registered broker, as {@link #sendEach} does. */
  public <R extends Record> SortedMap<Integer, R> broadcast(
      HttpPrincipal principal, BrokerQuery<R> query) {
    return sendEach(
        principal,
        cluster.snapshot().brokers().keySet().stream().collect(toMap(id -> id, id -> query)));
  }

  private <R extends Record> CompletableFuture<R> sendAsync(
      int broker, HttpPrincipal principal, BrokerQuery<R> query) {
    return connections.isSelf(broker)
        ? CompletableFuture.supplyAsync(() -> local.dispatch(principal, query), executor)
        : connections
            .send(
                broker,
                ApiKey.ENVELOPE,
                QueryEnvelope.wrap(principal, query),
                EnvelopeResponse.class)
            .thenApplyAsync(response -> QueryEnvelope.unwrapResult(response, query), executor);
  }
}
