package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;

import dev.odradek.metadata.access.ResourceType;
import dev.odradek.server.access.Rights;
import dev.odradek.server.json.SchemaName;
import java.util.List;

/** The latest requests of clients that a broker has answered with an error. */
public record AskRefusals() implements Question<AskRefusals.Refusals> {
  @SchemaName("Refusals")
  public record Refusals(List<Refused> refusals) {}

  @SchemaName("Refused")
  public record Refused(
      int broker,
      long connection,
      String clientId,
      String address,
      long times,
      Exchanged request) {}

  @Override
  public Refusals answer(Desk desk, Guest guest) {
    desk.require(guest, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    Rights rights = desk.rightsOf(guest);
    return new Refusals(
        desk.service().traffic().refusals().stream()
            .filter(each -> AskClients.isOfClient(each.visit()))
            .map(
                each ->
                    new Refused(
                        desk.brokerId(),
                        each.visit().id(),
                        each.visit().clientId(),
                        AskClients.addressOf(each.visit()),
                        each.times(),
                        Exchanged.of(each.call(), desk, rights)))
            .toList());
  }
}
