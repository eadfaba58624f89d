package dev.odradek.server.console.metrics;

import dev.odradek.log.store.LogDir;
import dev.odradek.metadata.Cluster;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.StateChangeLogger;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.Map;

/** Collects the metrics of a broker's replicas, its leaderships and its place in the cluster. */
public record PartitionCollector(
    int brokerId, Cluster cluster, ReplicaManager replicas, StateChangeLogger stateChangeLogger) {
  void collect(MetricList metrics) {
    ClusterSnapshot snapshot = cluster.snapshot();
    List<PartitionRegistration> all =
        snapshot.topics().values().stream().flatMap(topic -> topic.partitions().stream()).toList();
    List<PartitionRegistration> led =
        all.stream().filter(partition -> partition.leaderAndIsr().leader() == brokerId).toList();
    metrics.gauge("brokers", "Brokers that are registered.", snapshot.brokers().size());
    metrics.gauge(
        "controller",
        "1 on the broker that is the controller.",
        snapshot.controllerId() == brokerId ? 1 : 0);
    metrics.gauge(
        "metadata_stale",
        "1 while the broker cannot follow the metadata.",
        cluster.staleReason() == null ? 0 : 1);
    metrics.gauge(
        "failed_data_folders",
        "Log directories that cannot be used.",
        replicas.logDirs().stream().filter(LogDir::isOffline).count());
    metrics.gauge("replicas", "Replicas on this broker.", replicas.all().size());
    metrics.gauge("led_partitions", "Partitions that this broker leads.", led.size());
    metrics.gauge(
        "under_replicated_partitions",
        "Those of them that have a replica out of sync.",
        led.stream().filter(PartitionRegistration::isUnderReplicated).count());
    metrics.gauge(
        "offline_partitions",
        "Partitions of the whole cluster that have no leader.",
        all.stream().filter(each -> !each.leaderAndIsr().hasLeader()).count());
    metrics.counter(
        "isr_shrinks",
        "Times that a partition which this broker leads lost a replica from its ISR.",
        Map.of(Labels.EMPTY, stateChangeLogger.isrShrinks()));
    metrics.counter(
        "isr_expansions",
        "Times that one gained a replica.",
        Map.of(Labels.EMPTY, stateChangeLogger.isrExpansions()));
  }
}
