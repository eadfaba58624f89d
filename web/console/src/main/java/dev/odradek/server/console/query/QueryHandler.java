package dev.odradek.server.console.query;

import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;

/**
 * Handles one type of query on this broker, under the ACLs of the principal that it is made for.
 */
public interface QueryHandler<Q extends BrokerQuery<R>, R extends Record> {
  /** Returns the result, or throws {@link HttpApiException}. It may block. */
  R handle(HttpPrincipal principal, Q query);
}
