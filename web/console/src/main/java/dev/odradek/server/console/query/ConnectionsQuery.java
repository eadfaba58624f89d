package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.security.ResourceType;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.metrics.ConnectionStats;
import dev.odradek.server.metrics.RequestMetrics;
import io.netty.util.NetUtil;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists a broker's client connections: open before closed, and newest first.
 *
 * @param id selects one connection, which is then returned with all of its recent requests
 */
public record ConnectionsQuery(@Nullable Long id, String search, int limit)
    implements BrokerQuery<ConnectionsQuery.Connections> {
  public static final Comparator<ClientConnection> ORDER =
      comparing((ClientConnection client) -> !client.isOpen).thenComparing(client -> -client.since);

  @SchemaName("Connections")
  public record Connections(int total, List<ClientConnection> clients) {}

  /** One connection. {@code recent} holds its latest requests, newest first. */
  @SchemaName("Client")
  public record ClientConnection(
      int broker,
      long id,
      String clientId,
      String library,
      String user,
      String address,
      String listener,
      long since,
      long requests,
      long errors,
      boolean isOpen,
      @Nullable String closedBecause,
      List<RequestSummary> recent) {}

  static boolean isFromClient(ConnectionStats connection) {
    return !connection.clientId().equals(InterBrokerClient.CLIENT_ID);
  }

  static String addressOf(ConnectionStats connection) {
    return NetUtil.toSocketAddressString(
        NetUtil.toAddressString(connection.remoteAddress().getAddress()),
        connection.remoteAddress().getPort());
  }

  @Override
  public Connections answer(ConsoleBackend desk, HttpPrincipal principal) {
    desk.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    RequestMetrics requestMetrics = desk.services().requestMetrics();
    List<ConnectionStats> connections =
        Stream.concat(
                requestMetrics.openConnections().stream(),
                requestMetrics.closedConnections().stream())
            .distinct()
            .filter(
                connection ->
                    id == null
                        ? isFromClient(connection) && matches(connection)
                        : connection.id() == id)
            .sorted(
                comparing(ConnectionStats::isClosed).thenComparing(connection -> -connection.id()))
            .toList();
    Permissions permissions = desk.rightsOf(principal);
    return new Connections(
        connections.size(),
        connections.stream()
            .limit(Math.max(0, limit))
            .map(connection -> describe(connection, desk, permissions))
            .toList());
  }

  private boolean matches(ConnectionStats connection) {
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
      ConnectionStats connection, ConsoleBackend desk, Permissions permissions) {
    return new ClientConnection(
        desk.brokerId(),
        connection.id(),
        connection.clientId(),
        connection.clientSoftware(),
        connection.principalName(),
        addressOf(connection),
        connection.listener(),
        desk.services().requestMetrics().wallMsAt(connection.startNanos()),
        connection.requestCount(),
        connection.errorCount(),
        !connection.isClosed(),
        connection.closeReason(),
        connection.latestRequests().stream()
            .limit(id == null ? 1 : Long.MAX_VALUE)
            .map(entry -> RequestSummary.of(entry, desk, permissions))
            .toList());
  }
}
