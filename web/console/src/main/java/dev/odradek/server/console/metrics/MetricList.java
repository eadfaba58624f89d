package dev.odradek.server.console.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The metrics of one scrape. The names of gauges and counters get the prefix {@code odradek_}. */
final class MetricList {
  private final List<MetricSnapshot> metrics = new ArrayList<>();

  void add(MetricSnapshot metric) {
    metrics.add(metric);
  }

  MetricSnapshots toSnapshots() {
    return new MetricSnapshots(metrics);
  }

  void gauge(String name, String help, long value) {
    gauge(name, help, Map.of(Labels.EMPTY, value));
  }

  void gauge(String name, String help, Map<Labels, Long> values) {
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

  void counter(String name, String help, Map<Labels, Long> values) {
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
