package dev.odradek.server.jmx;

import dev.odradek.server.api.share.ShareCounters;
import dev.odradek.server.api.share.ShareService;
import java.util.Map;

/**
 * The beans of share groups' sessions and records. They count for the whole broker, where Kafka has
 * some by group or by partition.
 */
record ShareBeans(ShareService.Components shares) {
  private static final BeanName GROUPS = BeanName.of("server", "ShareGroupMetrics");

  void register(BeanGroup beans) {
    ShareCounters counters = shares.partitions().counters();
    beans.gauge(
        BeanName.of("server", "ShareSessionCache").named("ShareSessionsCount"),
        shares.sessions()::size);
    Map.of(
            "Accept",
            counters.accepted,
            "Release",
            counters.released,
            "Reject",
            counters.rejected,
            "Renew",
            counters.renewed)
        .forEach(
            (type, count) ->
                beans.meter(
                    GROUPS.named("RecordAcknowledgementsPerSec").with("ackType", type),
                    "records",
                    count::sum));
    beans.meter(GROUPS.named("RecordDeliveriesPerSec"), "records", counters.delivered::sum);
    beans.meter(GROUPS.named("DeadLetterQueueRecordCount"), "records", counters.deadLettered::sum);
    beans.meter(
        BeanName.of("server", "SharePartitionMetrics").named("AcquisitionLockTimeoutPerSec"),
        "acquisition lock timeout",
        counters.expired::sum);
  }
}
