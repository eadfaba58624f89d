package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.security.ResourceType;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.ConnectionsQuery.ClientConnection;
import dev.odradek.server.console.query.ConnectionsQuery.Connections;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.metrics.ConnectionStats;
import dev.odradek.server.metrics.RequestMetrics;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Lists the connections that this broker's request metrics have recorded. */
public record ConnectionsQueryHandler(
    int brokerId,
    ConsoleAuthorizer authorizer,
    RequestMetrics requestMetrics,
    RequestSummarizer summarizer)
    implements QueryHandler<ConnectionsQuery, Connections> {
  static boolean isFromClient(ConnectionStats connection) {
    return !connection.clientId().equals(InterBrokerClient.CLIENT_ID);
  }

  static String addressOf(ConnectionStats connection) {
    return NetUtil.toSocketAddressString(
        NetUtil.toAddressString(connection.remoteAddress().getAddress()),
        connection.remoteAddress().getPort());
  }

  @Override
  public Connections handle(HttpPrincipal principal, ConnectionsQuery query) {
    authorizer.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    List<ConnectionStats> connections =
        Stream.concat(
                requestMetrics.openConnections().stream(),
                requestMetrics.closedConnections().stream())
            .distinct()
            .filter(
                connection ->
                    query.id() == null
                        ? isFromClient(connection) && matches(connection, query.search())
                        : Objects.equals(connection.id(), query.id()))
            .sorted(
                comparing(ConnectionStats::isClosed).thenComparing(connection -> -connection.id()))
            .toList();
    Permissions permissions = authorizer.permissionsOf(principal);
    return new Connections(
        connections.size(),
        connections.stream()
            .limit(Math.max(0, query.limit()))
            .map(
                connection ->
                    describe(connection, query.id() == null ? 1 : Long.MAX_VALUE, permissions))
            .toList());
  }

  private static boolean matches(ConnectionStats connection, String search) {
    return String.join(
            "\n",
            connection.clientId(),
            connection.clientSoftware(),
            connection.principalName(),
            addressOf(connection))
        .toLowerCase(Locale.ROOT)
        .contains(search.toLowerCase(Locale.ROOT));
  }

  private ClientConnection describe(
      ConnectionStats connection, long maxRequests, Permissions permissions) {
    return new ClientConnection(
        brokerId,
        connection.id(),
        connection.clientId(),
        connection.clientSoftware(),
        connection.principalName(),
        addressOf(connection),
        connection.listener(),
        requestMetrics.wallMsAt(connection.startNanos()),
        connection.requestCount(),
        connection.errorCount(),
        !connection.isClosed(),
        connection.closeReason(),
        connection.latestRequests().stream()
            .limit(maxRequests)
            .map(entry -> summarizer.summarize(entry, permissions))
            .toList());
  }
}
