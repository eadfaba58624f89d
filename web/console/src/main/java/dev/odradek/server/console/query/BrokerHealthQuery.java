package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;

import dev.odradek.log.store.LogDir;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.json.SchemaName;
import dev.odradek.server.metrics.RequestMetrics;
import java.util.List;
import java.util.stream.Stream;

/** Asks a broker for its traffic counters, and for the problems that it knows it has. */
public record BrokerHealthQuery() implements BrokerQuery<BrokerHealthQuery.BrokerHealth> {
  /** The counters run from the broker's start, and leave out inter-broker traffic. */
  @SchemaName("Vitals")
  public record BrokerHealth(
      int connections,
      long recordsIn,
      long bytesIn,
      long bytesOut,
      long sizeBytes,
      List<String> troubles) {}

  @Override
  public BrokerHealth answer(ConsoleBackend desk, HttpPrincipal principal) {
    desk.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    RequestMetrics requestMetrics = desk.services().requestMetrics();
    List<BrokerTopicMetrics.Counters> meters =
        List.copyOf(desk.topicMeters().collect(desk.replicas().all()).values());
    return new BrokerHealth(
        (int)
            requestMetrics.openConnections().stream()
                .filter(ConnectionsQuery::isFromClient)
                .count(),
        meters.stream().mapToLong(meter -> meter.recordsIn().sum()).sum(),
        meters.stream().mapToLong(meter -> meter.bytesIn().sum()).sum(),
        meters.stream().mapToLong(meter -> meter.bytesOut().sum()).sum(),
        desk.replicas().all().stream()
            .mapToLong(partition -> partition.log().view().sizeBytes())
            .sum(),
        Stream.concat(
                Stream.ofNullable(desk.cluster().staleReason()),
                desk.replicas().logDirs().stream()
                    .filter(LogDir::isOffline)
                    .map(dir -> "The data folder " + dir.path() + " has failed"))
            .toList());
  }
}
