package dev.odradek.server.console.metrics;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.CLUSTER;

import dev.odradek.metadata.security.ResourceType;
import dev.odradek.server.console.query.ConsoleAuthorizer;
import dev.odradek.server.http.HttpPrincipal;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Map;

/**
 * A broker's metrics, as one principal may see them. A partition is reported by its leader and a
 * group by its coordinator, so that a sum over brokers counts each once.
 */
public record BrokerMetrics(
    ConsoleAuthorizer authorizer,
    RequestCollector requests,
    PartitionCollector partitions,
    TopicCollector topics,
    GroupCollector groups,
    GroupLagCollector groupLags,
    HttpPrincipal principal) {
  MetricList collect() {
    authorizer.require(principal, DESCRIBE, CLUSTER, ResourceType.CLUSTER_NAME);
    var metrics = new MetricList();
    requests.collect(metrics);
    partitions.collect(metrics);
    groups.collect(metrics);
    long omittedTopics = topics.collect(metrics, authorizer.permissionsOf(principal));
    long omittedGroups = groupLags.collect(metrics, principal);
    metrics.gauge(
        "omitted",
        "Topics and groups that have no series, because there are too many or a leader does not answer.",
        Map.of(
            Labels.of("kind", "topic"), omittedTopics, Labels.of("kind", "group"), omittedGroups));
    return metrics;
  }
}
