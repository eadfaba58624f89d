package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;

import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.FailedRequestsQuery.FailedRequestSummary;
import dev.odradek.server.console.query.FailedRequestsQuery.FailedRequests;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.metrics.RequestMetrics;

/** Lists the failed requests that this broker's request metrics have recorded. */
public record FailedRequestsQueryHandler(
    int brokerId,
    ConsoleAuthorizer authorizer,
    RequestMetrics requestMetrics,
    RequestSummarizer summarizer)
    implements QueryHandler<FailedRequestsQuery, FailedRequests> {
  @Override
  public FailedRequests handle(HttpPrincipal principal, FailedRequestsQuery query) {
    authorizer.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    Permissions permissions = authorizer.permissionsOf(principal);
    return new FailedRequests(
        requestMetrics.failedRequests().stream()
            .filter(each -> ConnectionsQueryHandler.isFromClient(each.connectionStats()))
            .map(
                each ->
                    new FailedRequestSummary(
                        brokerId,
                        each.connectionStats().id(),
                        each.connectionStats().clientId(),
                        ConnectionsQueryHandler.addressOf(each.connectionStats()),
                        each.count(),
                        summarizer.summarize(each.logEntry(), permissions)))
            .toList());
  }
}
