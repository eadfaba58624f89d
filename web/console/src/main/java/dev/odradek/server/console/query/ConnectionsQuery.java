package dev.odradek.server.console.query;

import static java.util.Comparator.comparing;

import dev.odradek.server.json.SchemaName;
import java.util.Comparator;
import java.util.List;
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

  @Override
  public Class<Connections> resultType() {
    return Connections.class;
  }
}
