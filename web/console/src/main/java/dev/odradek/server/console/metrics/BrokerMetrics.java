package dev.odradek.server.console.metrics;

import static dev.odradek.metadata.security.AclOperation.DESCRIBE;
import static dev.odradek.metadata.security.ResourceType.TOPIC;
import static java.util.stream.Collectors.toMap;

import dev.odradek.log.store.LogDir;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.server.api.BrokerTopicMetrics;
import dev.odradek.server.authorizer.Permissions;
import dev.odradek.server.console.query.ConsoleBackend;
import dev.odradek.server.console.query.ListGroupsQuery;
import dev.odradek.server.console.view.GroupView;
import dev.odradek.server.http.HttpPrincipal;
import dev.odradek.server.metrics.ApiMetrics;
import dev.odradek.server.metrics.RequestMetrics;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/**
 * Collects one scrape of a broker's metrics. A partition is reported by its leader and a group by
 * its coordinator, so that a sum over brokers counts each once.
 */
final class BrokerMetrics {
  /**
   * These limits bound the number of series. Topics and groups are taken in name order, and the
   * rest are counted in {@code odradek_omitted}.
   */
  private static final int MAX_TOPICS = 2000;

  private static final int MAX_LAG_SERIES = 10_000;
  private static final int MAX_GROUP_ID_LENGTH = 255;

  private final ConsoleBackend desk;
  private final Map<String, BrokerTopicMetrics.Counters> meters;
  private final HttpPrincipal principal;
  private final RequestMetrics requestMetrics;
  private final List<MetricSnapshot> metrics = new ArrayList<>();

  BrokerMetrics(ConsoleBackend desk, HttpPrincipal principal) {
    this.desk = desk;
    this.principal = principal;
    requestMetrics = desk.services().requestMetrics();
    meters = desk.topicMeters().collect(desk.replicas().all());
  }

  List<MetricSnapshot> collect() {
    collectRequests();
    collectPartitions();
    gauge(
        "connections",
        "Open connections, by listener.",
        desk.settings().listeners().stream()
            .map(listener -> listener.bound().listener())
            .collect(
                toMap(
                    name -> Labels.of("listener", name),
                    name ->
                        requestMetrics.openConnections().stream()
                            .filter(connection -> connection.listener().equals(name))
                            .count())));
    gauge(
        "omitted",
        "Topics and groups that have no series, because there are too many or a leader does not answer.",
        Map.of(
            Labels.of("kind", "topic"),
            (long) collectTopics(),
            Labels.of("kind", "group"),
            (long) collectGroupLags()));
    return metrics;
  }

  private void collectRequests() {
    var durations =
        HistogramSnapshot.builder()
            .name("odradek_request_duration_seconds")
            .help("From a request's start to its answer. A fetch's includes its wait.");
    Map<Labels, Long> requests = new HashMap<>();
    Map<Labels, Long> errors = new HashMap<>();
    requestMetrics
        .apiMetrics()
        .forEach(
            (api, meter) -> {
              Labels labels = Labels.of("api", api.title());
              requests.put(labels, meter.requestCount());
              meter
                  .errors()
                  .forEach((error, count) -> errors.put(labels.add("error", error.name()), count));
              durations.dataPoint(
                  HistogramSnapshot.HistogramDataPointSnapshot.builder()
                      .labels(labels)
                      .classicHistogramBuckets(
                          ClassicHistogramBuckets.of(
                              ApiMetrics.boundsSeconds(), meter.bucketCounts()))
                      .sum(meter.totalSeconds())
                      .build());
            });
    metrics.add(durations.build());
    counter("requests", "Requests that were answered.", requests);
    counter("request_errors", "Requests that were answered with an error, by their first.", errors);
  }

  private void collectPartitions() {
    ClusterSnapshot cluster = desk.cluster().snapshot();
    List<PartitionRegistration> all =
        cluster.topics().values().stream().flatMap(topic -> topic.partitions().stream()).toList();
    List<PartitionRegistration> led =
        all.stream()
            .filter(partition -> partition.leaderAndIsr().leader() == desk.brokerId())
            .toList();
    gauge("brokers", "Brokers that are registered.", cluster.brokers().size());
    gauge(
        "controller",
        "1 on the broker that is the controller.",
        cluster.controllerId() == desk.brokerId() ? 1 : 0);
    gauge(
        "metadata_stale",
        "1 while the broker cannot follow the metadata.",
        desk.cluster().staleReason() == null ? 0 : 1);
    gauge(
        "failed_data_folders",
        "Data folders that cannot be used.",
        desk.replicas().logDirs().stream().filter(LogDir::isOffline).count());
    gauge("replicas", "Replicas on this broker.", desk.replicas().all().size());
    gauge("led_partitions", "Partitions that this broker leads.", led.size());
    gauge(
        "under_replicated_partitions",
        "Those of them that have a replica out of sync.",
        led.stream().filter(PartitionRegistration::isUnderReplicated).count());
    gauge(
        "offline_partitions",
        "Partitions of the whole cluster that have no leader.",
        all.stream().filter(each -> !each.leaderAndIsr().hasLeader()).count());
    counter(
        "isr_shrinks",
        "Times that a partition which this broker leads lost a replica from its ISR.",
        Map.of(Labels.EMPTY, desk.stateChangeLogger().isrShrinks()));
    counter(
        "isr_expansions",
        "Times that one gained a replica.",
        Map.of(Labels.EMPTY, desk.stateChangeLogger().isrExpansions()));
  }

  /** Adds the series of each topic, and returns how many topics were left out. */
  private int collectTopics() {
    Permissions permissions = desk.rightsOf(principal);
    SortedMap<String, Long> sizes = new TreeMap<>();
    desk.replicas()
        .all()
        .forEach(
            partition ->
                sizes.merge(
                    partition.name().topic(), partition.log().view().sizeBytes(), Long::sum));
    sizes.keySet().removeIf(topic -> !permissions.permits(DESCRIBE, TOPIC, topic));
    List<String> shown = sizes.keySet().stream().limit(MAX_TOPICS).toList();
    gauge(
        "log_size_bytes",
        "The size of this broker's replicas.",
        byTopic(shown, topic -> sizes.getOrDefault(topic, 0L)));
    counter(
        "topic_produced_records",
        "Records that producers wrote.",
        byMeter(shown, BrokerTopicMetrics.Counters::recordsIn));
    counter(
        "topic_produced_bytes",
        "The size of their batches.",
        byMeter(shown, BrokerTopicMetrics.Counters::bytesIn));
    counter(
        "topic_fetched_bytes",
        "The size of the batches that consumers read.",
        byMeter(shown, BrokerTopicMetrics.Counters::bytesOut));
    return sizes.size() - shown.size();
  }

  private Map<Labels, Long> byMeter(
      List<String> topics, Function<BrokerTopicMetrics.Counters, LongAdder> count) {
    return byTopic(
        topics,
        topic -> Optional.ofNullable(meters.get(topic)).map(count).map(LongAdder::sum).orElse(0L));
  }

  private static Map<Labels, Long> byTopic(List<String> topics, Function<String, Long> value) {
    return topics.stream().collect(toMap(topic -> Labels.of("topic", topic), value));
  }

  /** Adds the lag of each group, and returns how many groups were left out. */
  private int collectGroupLags() {
    List<String> ids =
        desk.askEach(principal, Map.of(desk.brokerId(), new ListGroupsQuery())).values().stream()
            .flatMap(answer -> answer.ids().stream())
            .sorted()
            .toList();
    List<String> includedIds =
        ids.stream()
            .filter(id -> id.length() <= MAX_GROUP_ID_LENGTH)
            .limit(MAX_LAG_SERIES)
            .toList();
    int omitted = ids.size() - includedIds.size();
    Map<Labels, Long> lags = new HashMap<>();
    for (GroupView.GroupDetail group : new GroupView(desk, principal).describeLocal(includedIds)) {
      // If only some of a group's partitions were reported, its total lag would seem to fall.
      boolean isPartial =
          group.summary().lag() == null
              && group.partitions().stream().anyMatch(each -> each.committedOffset() != null);
      if (isPartial || lags.size() + group.partitions().size() > MAX_LAG_SERIES) {
        omitted++;
        continue;
      }
      for (GroupView.PartitionLag each : group.partitions()) {
        lags.compute(
            Labels.of(
                "group",
                group.summary().id(),
                "topic",
                each.topic(),
                "partition",
                String.valueOf(each.partition())),
            (labels, none) -> each.lag());
      }
    }
    gauge("group_lag", "Offsets between a group's commit and the high watermark.", lags);
    return omitted;
  }

  private void gauge(String name, String help, long value) {
    gauge(name, help, Map.of(Labels.EMPTY, value));
  }

  private void gauge(String name, String help, Map<Labels, Long> values) {
    var metric = GaugeSnapshot.builder().name("odradek_" + name).help(help);
    values.forEach(
        (labels, value) ->
            metric.dataPoint(
                GaugeSnapshot.GaugeDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value.doubleValue())
                    .build()));
    metrics.add(metric.build());
  }

  private void counter(String name, String help, Map<Labels, Long> values) {
    var metric = CounterSnapshot.builder().name("odradek_" + name).help(help);
    values.forEach(
        (labels, value) ->
            metric.dataPoint(
                CounterSnapshot.CounterDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value.doubleValue())
                    .build()));
    metrics.add(metric.build());
  }
}
