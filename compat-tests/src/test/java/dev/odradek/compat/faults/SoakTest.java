package dev.odradek.compat.faults;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Script;
import dev.odradek.compat.Wire;
import dev.odradek.metadata.layout.NodePaths;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.Ensemble;
import dev.odradek.metadata.zookeeper.ZooKeeperStore;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.message.ApiKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
  private static final String DIRECT = "direct KiB";

  /** Netty's pool grows by this much at a time, at whatever moment has the most in flight. */
  private static final int CHUNK_KIB = 8192;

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
          readings.add(read(cluster, tree));
          System.out.println(readings.get(readings.size() - 1) + " after " + churn.progress());
        }
        crowd(cluster, tree, churn);
        assertFlat(readings);
      }
      Processes.BROKERS.forEach(
          id -> assertThat(cluster.broker(id).output()).doesNotContain("ERROR"));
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
                      softly
                          .assertThat(late)
                          .as(gauge)
                          .isLessThanOrEqualTo(
                              early + early / 10 + (gauge.equals(DIRECT) ? CHUNK_KIB : 0));
                    }));
  }

  private static long median(List<Map<String, Long>> readings, String gauge) {
    return readings.stream()
        .map(each -> each.get(gauge))
        .sorted()
        .toList()
        .get(readings.size() / 2);
  }

  private static void crowd(Processes cluster, MetadataStore tree, Churn churn) throws Exception {
    long handles = read(cluster, tree).get("file handles");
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
      System.out.println(read(cluster, tree) + " with the idle connections");
      assertThat(idle).allMatch(wire -> !wire.versions(ApiKey.METADATA).isEmpty());
    } finally {
      for (Wire wire : idle) {
        wire.close();
      }
    }
    BrokerTest.eventually().until(() -> read(cluster, tree).get("file handles") < 2 * handles);
  }

  /** Each figure is the sum over the brokers. */
  private static Map<String, Long> read(Processes cluster, MetadataStore tree) throws IOException {
    Map<String, Long> sums = new TreeMap<>();
    for (int id : Processes.BROKERS) {
      String pid = String.valueOf(cluster.broker(id).process().pid());
      sums.merge(
          "live heap KiB",
          ask(pid, "GC.class_histogram", "Total\\s+\\d+\\s+(\\d+)") / 1024,
          Long::sum);
      sums.merge(DIRECT, ask(pid, "VM.native_memory", "Other \\(reserved=(\\d+)KB"), Long::sum);
      sums.merge(
          "threads", (long) new LocalDisk().list(Path.of("/proc", pid, "task")).size(), Long::sum);
      sums.merge(
          "file handles",
          (long) new LocalDisk().list(Path.of("/proc", pid, "fd")).size(),
          Long::sum);
    }
    sums.put(
        "znodes",
        Stream.of("/admin", "/brokers", "/config", "/topic_ids", NodePaths.RECEIPTS)
            .mapToLong(path -> count(tree, path))
            .sum());
    return sums;
  }

  private static long ask(String pid, String command, String pattern) {
    String answer =
        Script.run(new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", pid, command));
    return Long.parseLong(
        Pattern.compile(pattern).matcher(answer).results().findFirst().orElseThrow().group(1));
  }

  private static long count(MetadataStore tree, String path) {
    return 1 + tree.children(path).stream().mapToLong(name -> count(tree, path + "/" + name)).sum();
  }
}
