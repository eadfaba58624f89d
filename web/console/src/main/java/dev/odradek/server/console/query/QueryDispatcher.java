package dev.odradek.server.console.query;

import static java.util.Objects.requireNonNull;

import dev.odradek.server.http.HttpPrincipal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** Passes each query to this broker's handler for its type. */
public final class QueryDispatcher {
  private final Map<Class<?>, BiFunction<HttpPrincipal, BrokerQuery<?>, Record>> handlers =
      new HashMap<>();

  /** Adds a handler. Register all of them before another thread can see the dispatcher. */
  public <Q extends BrokerQuery<R>, R extends Record> QueryDispatcher register(
      Class<Q> type, QueryHandler<Q, R> handler) {
    handlers.put(type, (principal, query) -> handler.handle(principal, type.cast(query)));
    return this;
  }

  <R extends Record> R dispatch(HttpPrincipal principal, BrokerQuery<R> query) {
    return query
        .resultType()
        .cast(requireNonNull(handlers.get(query.getClass())).apply(principal, query));
  }
}
