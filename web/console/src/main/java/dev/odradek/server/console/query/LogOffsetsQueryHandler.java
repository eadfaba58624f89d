package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.toSet;

import dev.odradek.log.LogView;
import dev.odradek.replica.Partition;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.LogOffsetsQuery.ReplicaLog;
import dev.odradek.server.console.query.LogOffsetsQuery.ReplicaLogs;
import dev.odradek.server.http.HttpPrincipal;
import java.util.Set;

/** Reads the offsets of this broker's replicas, both leaders and followers. */
public record LogOffsetsQueryHandler(ConsoleAuthorizer authorizer, ReplicaManager replicas)
    implements QueryHandler<LogOffsetsQuery, ReplicaLogs> {
  @Override
  public ReplicaLogs handle(HttpPrincipal principal, LogOffsetsQuery query) {
    Permissions permissions = authorizer.permissionsOf(principal);
    Set<String> visible =
        query.topics().stream()
            .filter(topic -> permissions.permits(DESCRIBE, TOPIC, topic))
            .collect(toSet());
    return new ReplicaLogs(
        replicas.all().stream()
            .filter(partition -> visible.contains(partition.name().topic()))
            .map(LogOffsetsQueryHandler::describe)
            .toList());
  }

  private static ReplicaLog describe(Partition partition) {
    LogView view = partition.log().view();
    return new ReplicaLog(
        partition.name().topic(),
        partition.name().partition(),
        partition.checkLeader(Partition.ANY_EPOCH) == NONE,
        view.logStartOffset(),
        view.highWatermark(),
        view.logEndOffset(),
        view.sizeBytes());
  }
}
