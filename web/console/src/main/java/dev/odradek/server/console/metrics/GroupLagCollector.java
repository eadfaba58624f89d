package dev.odradek.server.console.metrics;

import dev.odradek.server.console.query.ListGroupsQuery;
import dev.odradek.server.console.query.QueryClient;
import dev.odradek.server.console.view.GroupView;
import dev.odradek.server.http.HttpPrincipal;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Collects the lag, by partition, of the groups that a broker coordinates. */
public record GroupLagCollector(int brokerId, QueryClient queries, GroupView groups) {
  /** Bounds the number of series. Groups are taken in the order of their ids. */
  private static final int MAX_LAG_SERIES = 10_000;

  private static final int MAX_GROUP_ID_LENGTH = 255;

  /** Adds the lag of each group, and returns how many groups were left out. */
  int collect(MetricList metrics, HttpPrincipal principal) {
    List<String> ids =
        queries.sendEach(principal, Map.of(brokerId, new ListGroupsQuery())).values().stream()
            .flatMap(result -> result.ids().stream())
            .sorted()
            .toList();
    List<String> includedIds =
        ids.stream()
            .filter(id -> id.length() <= MAX_GROUP_ID_LENGTH)
            .limit(MAX_LAG_SERIES)
            .toList();
    int omitted = ids.size() - includedIds.size();
    Map<Labels, Long> lags = new HashMap<>();
    for (GroupView.GroupDetail group : groups.describeLocal(includedIds)) {
      // If only some of a group's partitions were reported, its total lag would seem to fall.
      boolean isPartial =
          group.summary().lag() == null
              && group.partitions().stream().anyMatch(GroupView.PartitionLag::hasOffset);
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
    metrics.gauge(
        "group_lag",
        "Offsets between a group's commit and the high watermark, or those that a share group has not finished.",
        lags);
    return omitted;
  }
}
