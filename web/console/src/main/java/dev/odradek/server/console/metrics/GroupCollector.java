package dev.odradek.server.console.metrics;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.server.api.share.ShareCounters;
import dev.odradek.server.api.share.ShareService;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the groups that a broker coordinates and, once it serves share groups, their sessions and
 * records.
 */
public record GroupCollector(GroupCoordinator groups, ShareService shares) {
  void collect(MetricList metrics) {
    Map<Labels, Long> counts = new HashMap<>();
    groups.readAll(
        group -> {
          var listed = group.members().asListedGroup();
          counts.merge(
              Labels.of("type", listed.groupType(), "state", listed.groupState()), 1L, Long::sum);
        });
    metrics.gauge("groups", "Groups that this broker coordinates.", counts);
    ShareService.Components used = shares.componentsIfUsed();
    if (used != null) {
      metrics.gauge(
          "share_sessions", "Share consumers that fetch from this broker.", used.sessions().size());
      ShareCounters counters = used.partitions().counters();
      Map<Labels, Long> records = new HashMap<>();
      Map.of(
              "delivered",
              counters.delivered,
              "redelivered",
              counters.redelivered,
              "accepted",
              counters.accepted,
              "released",
              counters.released,
              "rejected",
              counters.rejected,
              "renewed",
              counters.renewed,
              "expired",
              counters.expired,
              "dead_lettered",
              counters.deadLettered)
          .forEach((event, count) -> records.put(Labels.of("event", event), count.sum()));
      metrics.counter("share_records", "What has happened to records in share groups.", records);
    }
  }
}
