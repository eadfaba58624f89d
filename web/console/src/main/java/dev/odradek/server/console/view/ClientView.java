package dev.odradek.server.console.view;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.console.query.ConnectionsQuery;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.console.query.FailedRequestsQuery;
import dev.odradek.server.console.query.MetadataReader;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.http.HttpApiException;
import dev.odradek.server.http.HttpPrincipal;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The client connections of all brokers, and their latest failed requests. */
public record ClientView(
    ConsoleAuthorizer authorizer,
    MetadataReader metadata,
    QueryClient queries,
    HttpPrincipal principal) {
  private static final int MAX_FAILED_REQUESTS = 100;

  public record Search(
      @Nullable String search, @Nullable Integer offset, @Nullable Integer limit) {}

  public record Id(int broker, long connection) {}

  public ConnectionsQuery.Connections list(Search input) {
    Paging paging = Paging.of(input.offset, input.limit);
    Collection<ConnectionsQuery.Connections> results =
        queries
            .broadcast(
                principal,
                new ConnectionsQuery(
                    null,
                    requireNonNullElse(input.search, "").strip(),
                    paging.offset() + paging.limit()))
            .values();
    return new ConnectionsQuery.Connections(
        results.stream().mapToInt(ConnectionsQuery.Connections::total).sum(),
        paging.slice(
            results.stream()
                .flatMap(result -> result.clients().stream())
                .sorted(ConnectionsQuery.ORDER)
                .toList()));
  }

  public ConnectionsQuery.ClientConnection describe(Id input) {
    authorizer.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    if (!metadata.latest().brokers().containsKey(input.broker)) {
      throw new HttpApiException(RESOURCE_NOT_FOUND, "No broker " + input.broker + " is running.");
    }
    return queries
        .send(input.broker, principal, new ConnectionsQuery(input.connection, "", 1))
        .clients()
        .stream()
        .findAny()
        .orElseThrow(
            () ->
                new HttpApiException(
                    RESOURCE_NOT_FOUND, "That connection has ended, and has been forgotten."));
  }

  public FailedRequestsQuery.FailedRequests failedRequests() {
    return new FailedRequestsQuery.FailedRequests(
        queries.broadcast(principal, new FailedRequestsQuery()).values().stream()
            .flatMap(result -> result.refusals().stream())
            .sorted(comparingLong(failed -> -failed.request().timestamp()))
            .limit(MAX_FAILED_REQUESTS)
            .toList());
  }
}
