package dev.odradek.server.console.metrics;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static java.util.stream.Collectors.toMap;

import dev.odradek.replica.ReplicaManager;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.authorizer.Permissions;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Collects the size and the traffic of each topic that has a replica on a broker. */
public record TopicCollector(ReplicaManager replicas, BrokerTopicMetrics topicMetrics) {
  /** Bounds the number of series. Topics are taken in name order. */
  private static final int MAX_TOPICS = 2000;

  /** Adds the series of each topic, and returns how many topics were left out. */
  int collect(MetricList metrics, Permissions permissions) {
    Map<String, BrokerTopicMetrics.Counters> counters = topicMetrics.collect(replicas.all());
    SortedMap<String, Long> sizes = new TreeMap<>();
    replicas
        .all()
        .forEach(
            partition ->
                sizes.merge(
                    partition.name().topic(), partition.log().view().sizeBytes(), Long::sum));
    sizes.keySet().removeIf(topic -> !permissions.permits(DESCRIBE, TOPIC, topic));
    List<String> shown = sizes.keySet().stream().limit(MAX_TOPICS).toList();
    metrics.gauge(
        "log_size_bytes",
        "The size of this broker's replicas.",
        byTopic(shown, topic -> sizes.getOrDefault(topic, 0L)));
    metrics.counter(
        "topic_produced_records",
        "Records that producers wrote.",
        byCounter(shown, counters, BrokerTopicMetrics.Counters::recordsIn));
    metrics.counter(
        "topic_produced_bytes",
        "The size of their batches.",
        byCounter(shown, counters, BrokerTopicMetrics.Counters::bytesIn));
    metrics.counter(
        "topic_fetched_bytes",
        "The size of the batches that consumers read.",
        byCounter(shown, counters, BrokerTopicMetrics.Counters::bytesOut));
    return sizes.size() - shown.size();
  }

  private static Map<Labels, Long> byCounter(
      List<String> topics,
      Map<String, BrokerTopicMetrics.Counters> counters,
      Function<BrokerTopicMetrics.Counters, LongAdder> count) {
    return byTopic(
        topics,
        topic ->
            Optional.ofNullable(counters.get(topic)).map(count).map(LongAdder::sum).orElse(0L));
  }

  private static Map<Labels, Long> byTopic(List<String> topics, Function<String, Long> value) {
    return topics.stream().collect(toMap(topic -> Labels.of("topic", topic), value));
  }
}
