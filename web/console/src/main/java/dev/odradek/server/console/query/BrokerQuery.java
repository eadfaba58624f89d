package dev.odradek.server.console.query;

/**
 * A question that only one particular broker can answer, or a command that only it can carry out.
 * It is plain data, and a {@link QueryHandler} on that broker has the logic.
 *
 * <p>A query and its result are records that travel as JSON, also between brokers of different
 * releases during a rolling upgrade. So their components must keep their names, and a new component
 * has to be one that may be missing.
 *
 * @param <R> the type of the result
 */
public sealed interface BrokerQuery<R extends Record>
    permits BrokerHealthQuery,
        LogOffsetsQuery,
        OffsetsForTimeQuery,
        RecordsQuery,
        ExportQuery,
        ProduceCommand,
        ListGroupsQuery,
        DescribeGroupsQuery,
        CommitOffsetsCommand,
        AlterShareOffsetsCommand,
        DeleteGroupCommand,
        ConnectionsQuery,
        FailedRequestsQuery {
  Class<R> resultType();
}
