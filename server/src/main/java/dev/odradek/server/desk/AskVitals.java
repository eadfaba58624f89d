package dev.odradek.server.desk;

import static dev.odradek.metadata.access.Operation.DESCRIBE;
import static dev.odradek.metadata.access.ResourceType.CLUSTER;

import dev.odradek.log.store.LogDir;
import dev.odradek.metadata.access.ResourceType;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.traffic.TopicMeters;
import dev.odradek.server.traffic.Traffic;
import java.util.List;
import java.util.stream.Stream;

/** How busy a broker is, and what it knows to be wrong with itself. */
public record AskVitals() implements Question<AskVitals.Vitals> {
  /** The counts are from its start, and leave out what brokers ask of each other. */
  @SchemaName("Vitals")
  public record Vitals(
      int connections,
      long recordsIn,
      long bytesIn,
      long bytesOut,
      long sizeBytes,
      List<String> troubles) {}

  @Override
  public Vitals answer(Desk desk, Guest guest) {
    desk.require(guest, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    Traffic traffic = desk.service().traffic();
    List<TopicMeters.Meter> meters =
        List.copyOf(desk.topicMeters().read(desk.replicas().all()).values());
    return new Vitals(
        (int) traffic.openVisits().stream().filter(AskClients::isOfClient).count(),
        meters.stream().mapToLong(meter -> meter.recordsIn().sum()).sum(),
        meters.stream().mapToLong(meter -> meter.bytesIn().sum()).sum(),
        meters.stream().mapToLong(meter -> meter.bytesOut().sum()).sum(),
        desk.replicas().all().stream()
            .mapToLong(partition -> partition.log().view().sizeBytes())
            .sum(),
        Stream.concat(
                Stream.ofNullable(desk.cluster().trouble()),
                desk.replicas().dirs().stream()
                    .filter(LogDir::hasFailed)
                    .map(dir -> "The data folder " + dir.path() + " has failed"))
            .toList());
  }
}
