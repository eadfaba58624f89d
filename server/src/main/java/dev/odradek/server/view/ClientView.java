package dev.odradek.server.view;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;
import static dev.odradek.protocol.ErrorCode.RESOURCE_NOT_FOUND;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.access.ResourceType;
import dev.odradek.server.desk.AskClients;
import dev.odradek.server.desk.AskRefusals;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.desk.Guest;
import dev.odradek.server.desk.Problem;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Who is connected to any of the brokers, and what they were refused. */
public record ClientView(Desk desk, Guest guest) {
  private static final int MAX_REFUSALS = 100;

  public record Search(
      @Nullable String search, @Nullable Integer offset, @Nullable Integer limit) {}

  public record Id(int broker, long connection) {}

  public AskClients.Connections list(Search asked) {
    Paging paging = Paging.of(asked.offset, asked.limit);
    Collection<AskClients.Connections> answers =
        desk.askAll(
                guest,
                new AskClients(
                    null,
                    requireNonNullElse(asked.search, "").strip(),
                    paging.offset() + paging.limit()))
            .values();
    return new AskClients.Connections(
        answers.stream().mapToInt(AskClients.Connections::total).sum(),
        paging.cut(
            answers.stream()
                .flatMap(answer -> answer.clients().stream())
                .sorted(AskClients.ORDER)
                .toList()));
  }

  public AskClients.Client describe(Id asked) {
    desk.require(guest, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    if (!desk.latest().brokers().containsKey(asked.broker)) {
      throw new Problem(RESOURCE_NOT_FOUND, "No broker " + asked.broker + " is running.");
    }
    return desk.ask(asked.broker, guest, new AskClients(asked.connection, "", 1)).clients().stream()
        .findAny()
        .orElseThrow(
            () ->
                new Problem(
                    RESOURCE_NOT_FOUND, "That connection has ended, and has been forgotten."));
  }

  public AskRefusals.Refusals refusals() {
    return new AskRefusals.Refusals(
        desk.askAll(guest, new AskRefusals()).values().stream()
            .flatMap(answer -> answer.refusals().stream())
            .sorted(comparingLong(refused -> -refused.request().timestamp()))
            .limit(MAX_REFUSALS)
            .toList());
  }
}
