package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static java.util.Comparator.comparing;

import dev.odradek.metadata.access.ResourceType;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.server.access.Rights;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.traffic.Traffic;
import dev.odradek.server.traffic.Visit;
import io.netty.util.NetUtil;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A broker's connections, the open ones first, and of those the newest.
 *
 * @param id of the only one that is wanted, which then comes with its requests
 */
public record AskClients(@Nullable Long id, String search, int limit)
    implements Question<AskClients.Connections> {
  public static final Comparator<Client> ORDER =
      comparing((Client client) -> !client.isOpen).thenComparing(client -> -client.since);

  @SchemaName("Connections")
  public record Connections(int total, List<Client> clients) {}

  /** One connection. Its requests are the latest, the newest first. */
  @SchemaName("Client")
  public record Client(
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
      List<Exchanged> recent) {}

  static boolean isOfClient(Visit visit) {
    return !visit.clientId().equals(Peers.CLIENT_ID);
  }

  static String addressOf(Visit visit) {
    return NetUtil.toSocketAddressString(
        NetUtil.toAddressString(visit.from().getAddress()), visit.from().getPort());
  }

  @Override
  public Connections answer(Desk desk, Guest guest) {
    desk.require(guest, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    Traffic traffic = desk.service().traffic();
    List<Visit> visits =
        Stream.concat(traffic.openVisits().stream(), traffic.endedVisits().stream())
            .distinct()
            .filter(visit -> id == null ? isOfClient(visit) && matches(visit) : visit.id() == id)
            .sorted(comparing(Visit::isOver).thenComparing(visit -> -visit.id()))
            .toList();
    Rights rights = desk.rightsOf(guest);
    return new Connections(
        visits.size(),
        visits.stream()
            .limit(Math.max(0, limit))
            .map(visit -> describe(visit, desk, rights))
            .toList());
  }

  private boolean matches(Visit visit) {
    return String.join("\n", visit.clientId(), visit.library(), visit.user(), addressOf(visit))
        .toLowerCase(Locale.ROOT)
        .contains(search.toLowerCase(Locale.ROOT));
  }

  private Client describe(Visit visit, Desk desk, Rights rights) {
    return new Client(
        desk.brokerId(),
        visit.id(),
        visit.clientId(),
        visit.library(),
        visit.user(),
        addressOf(visit),
        visit.listener(),
        desk.service().traffic().wallMsAt(visit.startNanos()),
        visit.calls(),
        visit.errors(),
        !visit.isOver(),
        visit.reasonToHangUp(),
        visit.latestCalls().stream()
            .limit(id == null ? 1 : Long.MAX_VALUE)
            .map(call -> Exchanged.of(call, desk, rights))
            .toList());
  }
}
