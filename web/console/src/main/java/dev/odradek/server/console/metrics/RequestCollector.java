package dev.odradek.server.console.metrics;

import static java.util.stream.Collectors.toMap;

import dev.odradek.server.metrics.ApiMetrics;
import dev.odradek.server.metrics.RequestMetrics;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Collects the metrics of a broker's requests, by API, and of its connections, by listener. */
public record RequestCollector(RequestMetrics requestMetrics, List<String> listeners) {
  void collect(MetricList metrics) {
    var durations =
        HistogramSnapshot.builder()
            .name("odradek_request_duration_seconds")
            .help("From a request's start to its answer. A fetch's includes its wait.");
    Map<Labels, Long> requests = new HashMap<>();
    Map<Labels, Long> errors = new HashMap<>();
    requestMetrics
        .apiMetrics()
        .forEach(
            (api, apiMetrics) -> {
              Labels labels = Labels.of("api", api.title());
              requests.put(labels, apiMetrics.requestCount());
              apiMetrics
                  .errors()
                  .forEach((error, count) -> errors.put(labels.add("error", error.name()), count));
              durations.dataPoint(
                  HistogramSnapshot.HistogramDataPointSnapshot.builder()
                      .labels(labels)
                      .classicHistogramBuckets(
                          ClassicHistogramBuckets.of(
                              ApiMetrics.boundsSeconds(), apiMetrics.bucketCounts()))
                      .sum(apiMetrics.totalSeconds())
                      .build());
            });
    metrics.add(durations.build());
    metrics.counter("requests", "Requests that were answered.", requests);
    metrics.counter(
        "request_errors", "Requests that were answered with an error, by their first.", errors);
    metrics.gauge(
        "connections",
        "Open connections, by listener.",
        listeners.stream()
            .collect(
                toMap(
                    name -> Labels.of("listener", name),
                    name ->
                        requestMetrics.openConnections().stream()
                            .filter(connection -> connection.listener().equals(name))
                            .count())));
  }
}
