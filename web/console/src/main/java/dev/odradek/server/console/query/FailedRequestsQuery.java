package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;

import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import java.util.List;

/** Lists the latest client requests that a broker failed with an error. */
public record FailedRequestsQuery() implements BrokerQuery<FailedRequestsQuery.FailedRequests> {
  @SchemaName("Refusals")
  public record FailedRequests(List<FailedRequestSummary> refusals) {}

  @SchemaName("Refused")
  public record FailedRequestSummary(
      int broker,
      long connection,
      String clientId,
      String address,
      long times,
      RequestSummary request) {}

  @Override
  public FailedRequests answer(ConsoleBackend desk, HttpPrincipal principal) {
    desk.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    Permissions permissions = desk.rightsOf(principal);
    return new FailedRequests(
        desk.services().requestMetrics().failedRequests().stream()
            .filter(each -> ConnectionsQuery.isFromClient(each.connectionStats()))
            .map(
                each ->
                    new FailedRequestSummary(
                        desk.brokerId(),
                        each.connectionStats().id(),
                        each.connectionStats().clientId(),
                        ConnectionsQuery.addressOf(each.connectionStats()),
                        each.count(),
                        RequestSummary.of(each.logEntry(), desk, permissions)))
            .toList());
  }
}
