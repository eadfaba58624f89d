package dev.odradek.server.console.query;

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
  public Class<FailedRequests> resultType() {
    return FailedRequests.class;
  }
}
