package dev.odradek.assurance.soak;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.odradek.assurance.faults.ZooKeeperProcessCluster;
import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.WireClient;
import dev.odradek.metadata.zookeeper.ZkConnectConfig;
import dev.odradek.metadata.zookeeper.ZooKeeperStore;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.message.ApiKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Looks for leaks. Three brokers run under a {@link SoakWorkload} for {@code -Dminutes}, and then
 * beside many idle connections. It needs Linux.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
class SoakTest {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 60));
  private static final int READINGS = 60;
  private static final int IDLE_CONNECTIONS = 10_000;

  /** The number of 1 MB requests that a broker takes buffers for at the same time. */
  private static final int BURST_REQUESTS = 16;

  /**
   * With these configs, whatever a client leaves behind expires within a minute, so anything that
   * still grows is a leak.
   */
  private static final String[] CONFIG = {
    "producer.id.expiration.ms=60000",
    "producer.id.expiration.check.interval.ms=5000",
    "transactional.id.expiration.ms=60000",
    "transaction.remove.expired.transaction.cleanup.interval.ms=5000",
    "offsets.retention.minutes=1",
    "offsets.retention.check.interval.ms=5000",
    "log.retention.check.interval.ms=5000",
    "log.cleaner.backoff.ms=5000",
    "log.cleaner.delete.retention.ms=10000",
    "offsets.topic.num.partitions=3",
    "transaction.state.log.num.partitions=3",
    "offsets.topic.segment.bytes=1048576",
    "transaction.state.log.segment.bytes=1048576",
    "auto.create.topics.enable=false"
  };

  @TempDir Path dir;

  @Test
  void nothingGrowsUnderMixedLoadAndIdleConnectionsStopNobody() throws Exception {
    try (var cluster = new ZooKeeperProcessCluster(dir, CONFIG)) {
      cluster.startZooKeeper();
      for (int id : ZooKeeperProcessCluster.BROKERS) {
        cluster.start(id);
      }
      try (var workload = new SoakWorkload(cluster.addresses());
          var tree =
              ZooKeeperStore.connect(
                  ZkConnectConfig.parse(cluster.zookeeperAddress(), 30_000, 30_000),
                  new ManualClock())) {
        var gauges = new ResourceGauges(cluster, tree);
        fillPools(cluster, gauges);
        List<Map<String, Long>> readings = new ArrayList<>();
        Instant start = Instant.now();
        while (readings.size() < READINGS) {
          Thread.sleep(
              Math.max(
                  0,
                  Duration.between(
                          Instant.now(),
                          start.plus(LENGTH.dividedBy(READINGS).multipliedBy(readings.size() + 1)))
                      .toMillis()));
          readings.add(gauges.read());
          System.out.println(readings.get(readings.size() - 1) + " after " + workload.progress());
        }
        holdIdleConnections(cluster, gauges, workload);
        assertFlat(readings);
        awaitNoBufferInUse(gauges);
      }
      ZooKeeperProcessCluster.BROKERS.forEach(
          id -> assertThat(cluster.broker(id).output()).doesNotContain("ERROR"));
    }
  }

  /**
   * Grows Netty's buffer pool to its peak at the start. The pool never shrinks, so a peak that came
   * late in the run would look like a leak.
   */
  private static void fillPools(ZooKeeperProcessCluster cluster, ResourceGauges gauges)
      throws IOException {
    List<WireClient> burst = new ArrayList<>();
    try {
      for (String address : cluster.addresses().split(",", -1)) {
        for (int i = 0; i < BURST_REQUESTS; i++) {
          burst.add(new WireClient(address, null));
          SoakWorkload.sendPartOfALargeRequest(burst.get(burst.size() - 1));
        }
      }
      for (int id : ZooKeeperProcessCluster.BROKERS) {
        BrokerTestBase.eventually().until(() -> gauges.buffersInUse(id) >= BURST_REQUESTS);
      }
    } finally {
      for (WireClient wire : burst) {
        wire.close();
      }
    }
  }

  /**
   * Waits until every buffer is released. The size of a pool that has spare room would not show a
   * leak, but this count does.
   */
  private static void awaitNoBufferInUse(ResourceGauges gauges) {
    for (int id : ZooKeeperProcessCluster.BROKERS) {
      BrokerTestBase.eventually().until(() -> gauges.buffersInUse(id) == 0);
    }
  }

  /**
   * Compares the last quarter of the readings with the second. During the first, logs and caches
   * are still filling.
   */
  private static void assertFlat(List<Map<String, Long>> readings) {
    assertSoftly(
        softly ->
            readings
                .get(0)
                .keySet()
                .forEach(
                    gauge -> {
                      long early = median(readings.subList(READINGS / 4, READINGS / 2), gauge);
                      long late = median(readings.subList(READINGS * 3 / 4, READINGS), gauge);
                      System.out.printf(
                          "%s: %,d in the second quarter, and %,d in the last%n",
                          gauge, early, late);
                      softly.assertThat(late).as(gauge).isLessThanOrEqualTo(early + early / 10);
                    }));
  }

  private static long median(List<Map<String, Long>> readings, String gauge) {
    return readings.stream()
        .map(each -> each.get(gauge))
        .sorted()
        .toList()
        .get(readings.size() / 2);
  }

  private static void holdIdleConnections(
      ZooKeeperProcessCluster cluster, ResourceGauges gauges, SoakWorkload workload)
      throws Exception {
    long handles = gauges.read().get(ResourceGauges.HANDLES);
    List<WireClient> idle = new ArrayList<>();
    try {
      while (idle.size() < IDLE_CONNECTIONS) {
        idle.add(new WireClient(cluster.addresses(), null));
        idle.get(idle.size() - 1).versions(ApiKey.METADATA);
      }
      Map<String, Long> before =
          workload.progress().entrySet().stream()
              .collect(toMap(Map.Entry::getKey, each -> each.getValue().sum()));
      BrokerTestBase.eventually()
          .until(
              workload::progress,
              now ->
                  now.entrySet().stream()
                      .allMatch(each -> each.getValue().sum() > before.get(each.getKey()) + 2));
      System.out.println(gauges.read() + " with the idle connections");
      assertThat(idle).allMatch(wire -> !wire.versions(ApiKey.METADATA).isEmpty());
    } finally {
      for (WireClient wire : idle) {
        wire.close();
      }
    }
    BrokerTestBase.eventually()
        .until(() -> gauges.read().get(ResourceGauges.HANDLES) < 2 * handles);
  }
}
