package dev.odradek.compat.faults;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Wire;
import dev.odradek.metadata.zookeeper.Ensemble;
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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three brokers under {@link Churn} for {@code -Dminutes}, and then under a crowd that says
 * nothing. It needs Linux.
 */
@Tag("own-broker")
@Timeout(value = 1, unit = TimeUnit.DAYS)
class SoakTest {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 60));
  private static final int READINGS = 60;
  private static final int IDLE_CONNECTIONS = 10_000;

  /** As many of 1 MB as a broker takes from its pool at once. */
  private static final int BURST_REQUESTS = 16;

  /** What a client leaves behind expires within a minute, so all that still grows is a leak. */
  private static final String[] SETTINGS = {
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

  @TempDir Path folder;

  @Test
  void nothingGrowsUnderMixedLoadAndIdleConnectionsStopNobody() throws Exception {
    try (var cluster = new Processes(folder, SETTINGS)) {
      cluster.startZooKeeper();
      for (int id : Processes.BROKERS) {
        cluster.start(id);
      }
      try (var churn = new Churn(cluster.addresses());
          var tree =
              ZooKeeperStore.connect(
                  Ensemble.parse(cluster.zookeeperAddress(), 30_000, 30_000), new ManualClock())) {
        var gauges = new Gauges(cluster, tree);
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
          System.out.println(readings.get(readings.size() - 1) + " after " + churn.progress());
        }
        crowd(cluster, gauges, churn);
        assertFlat(readings);
        awaitNoBufferInUse(gauges);
      }
      Processes.BROKERS.forEach(
          id -> assertThat(cluster.broker(id).output()).doesNotContain("ERROR"));
    }
  }

  /**
   * Netty's pool keeps the size of its busiest moment. Left to chance, that moment can come late in
   * the run, and would look like a leak.
   */
  private static void fillPools(Processes cluster, Gauges gauges) throws IOException {
    List<Wire> burst = new ArrayList<>();
    try {
      for (String address : cluster.addresses().split(",", -1)) {
        for (int i = 0; i < BURST_REQUESTS; i++) {
          burst.add(new Wire(address, null));
          Churn.sendPartOfALargeRequest(burst.get(burst.size() - 1));
        }
      }
      for (int id : Processes.BROKERS) {
        BrokerTest.eventually().until(() -> gauges.buffersInUse(id) >= BURST_REQUESTS);
      }
    } finally {
      for (Wire wire : burst) {
        wire.close();
      }
    }
  }

  /** A full pool has room to hide a leak. One forgotten buffer keeps this count from zero. */
  private static void awaitNoBufferInUse(Gauges gauges) {
    for (int id : Processes.BROKERS) {
      BrokerTest.eventually().until(() -> gauges.buffersInUse(id) == 0);
    }
  }

  /** The first quarter is for filling up. */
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

  private static void crowd(Processes cluster, Gauges gauges, Churn churn) throws Exception {
    long handles = gauges.read().get(Gauges.HANDLES);
    List<Wire> idle = new ArrayList<>();
    try {
      while (idle.size() < IDLE_CONNECTIONS) {
        idle.add(new Wire(cluster.addresses(), null));
        idle.get(idle.size() - 1).versions(ApiKey.METADATA);
      }
      Map<String, Long> before =
          churn.progress().entrySet().stream()
              .collect(toMap(Map.Entry::getKey, each -> each.getValue().sum()));
      BrokerTest.eventually()
          .until(
              churn::progress,
              now ->
                  now.entrySet().stream()
                      .allMatch(each -> each.getValue().sum() > before.get(each.getKey()) + 2));
      System.out.println(gauges.read() + " with the idle connections");
      assertThat(idle).allMatch(wire -> !wire.versions(ApiKey.METADATA).isEmpty());
    } finally {
      for (Wire wire : idle) {
        wire.close();
      }
    }
    BrokerTest.eventually().until(() -> gauges.read().get(Gauges.HANDLES) < 2 * handles);
  }
}
