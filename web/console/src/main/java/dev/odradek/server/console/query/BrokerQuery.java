package dev.odradek.server.console.query;

import dev.odradek.server.http.HttpPrincipal;

/**
 * Something that only one broker can answer. It is a record, as is its answer, and both travel as
 * JSON.
 */
public sealed interface BrokerQuery<A extends Record>
    permits BrokerHealthQuery,
        LogOffsetsQuery,
        OffsetsForTimeQuery,
        RecordsQuery,
        ProduceCommand,
        ListGroupsQuery,
        DescribeGroupsQuery,
        CommitOffsetsCommand,
        ConnectionsQuery,
        FailedRequestsQuery {
  /** Throws {@link HttpApiException}. */
  A answer(ConsoleBackend desk, HttpPrincipal principal);
}
