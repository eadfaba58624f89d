package dev.odradek.server.console.query;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;

import dev.odradek.log.store.LogDir;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.security.ResourceType;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.console.query.BrokerHealthQuery.BrokerHealth;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.metrics.RequestMetrics;
import java.util.List;
import java.util.stream.Stream;

/** Sums this broker's traffic counters, and reports stale metadata and offline log directories. */
public record BrokerHealthQueryHandler(
    ConsoleAuthorizer authorizer,
    Cluster cluster,
    ReplicaManager replicas,
    RequestMetrics requestMetrics,
    BrokerTopicMetrics topicMetrics)
    implements QueryHandler<BrokerHealthQuery, BrokerHealth> {
  @Override
  public BrokerHealth handle(HttpPrincipal principal, BrokerHealthQuery query) {
    authorizer.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    List<BrokerTopicMetrics.Counters> counters =
        List.copyOf(topicMetrics.collect(replicas.all()).values());
    return new BrokerHealth(
        (int)
            requestMetrics.openConnections().stream()
                .filter(ConnectionsQueryHandler::isFromClient)
                .count(),
        counters.stream().mapToLong(topic -> topic.recordsIn().sum()).sum(),
        counters.stream().mapToLong(topic -> topic.bytesIn().sum()).sum(),
        counters.stream().mapToLong(topic -> topic.bytesOut().sum()).sum(),
        replicas.all().stream().mapToLong(partition -> partition.log().view().sizeBytes()).sum(),
        Stream.concat(
                Stream.ofNullable(cluster.staleReason()),
                replicas.logDirs().stream()
                    .filter(LogDir::isOffline)
                    .map(dir -> "The log directory " + dir.path() + " has failed"))
            .toList());
  }
}
