package dev.odradek.assurance.upgrade;

import static dev.odradek.assurance.faults.ProcessCluster.BROKERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.assurance.faults.ProcessCluster;
import dev.odradek.assurance.faults.VerifiedLoad;
import dev.odradek.assurance.faults.VoterProcessCluster;
import dev.odradek.assurance.faults.ZooKeeperProcessCluster;
import dev.odradek.compat.ChildProcess;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Upgrades three brokers from the last release to this checkout, one at a time and under load, as
 * docs/cluster.md describes. After each step, the console has to work on the old and the new
 * brokers alike. Logs and data stay in {@code target/upgrade}.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class UpgradeTest {
  private static final long SEED = Long.getLong("seed", System.currentTimeMillis());

  private final Random random = new Random(SEED);

  @Test
  void aClusterOnZooKeeperKeepsServingAndLosesNothing() throws Exception {
    try (var cluster = new ZooKeeperProcessCluster(emptyDir("zookeeper"))) {
      cluster.startZooKeeper();
      upgrade(cluster);
    }
  }

  @Test
  void aClusterOfVotersKeepsServingAndLosesNothing() throws Exception {
    try (var cluster =
        VoterProcessCluster.onLoopback(emptyDir("voters"), /* hasLoginBetweenBrokers= */ false)) {
      upgrade(cluster);
    }
  }

  @Test
  void aClusterWhoseVotersBeginToRequireAuthenticationKeepsServingAndLosesNothing()
      throws Exception {
    try (var cluster =
        VoterProcessCluster.onLoopback(
            emptyDir("secured-voters"), /* hasLoginBetweenBrokers= */ true)) {
      upgrade(cluster, "controller.quorum.login.required=false");
    }
  }

  private static Path emptyDir(String name) throws IOException {
    Path dir = Path.of("target/upgrade", name).toAbsolutePath();
    new LocalDisk().deleteTree(dir);
    return Files.createDirectories(dir);
  }

  /**
   * Runs the upgrade. If there are interim configs, a second round of restarts removes them again.
   */
  private void upgrade(ProcessCluster cluster, String... interimConfigs) throws Exception {
    Path release = LastRelease.checkout();
    cluster.nodes().useCheckout(release);
    cluster.start(BROKERS);
    assertAllRunFrom(release, cluster);
    try (var load = new VerifiedLoad(cluster, random);
        var idle = new IdleClients(cluster.addresses());
        var shares = new ShareGroupCheck(cluster)) {
      load.start();
      idle.begin();
      shares.begin();
      var console = new ConsoleCheck(cluster);
      load.assertProgress();

      cluster.nodes().useCheckout(ChildProcess.ROOT, interimConfigs);
      for (int id : restartOrder()) {
        stop(id, cluster, load);
        shares.assertOffWithout(id);
        start(id, cluster, load);
        shares.onUpgraded(id);
        console.assertCompleteOnEveryBroker();
      }
      shares.assertOn();
      if (interimConfigs.length > 0) {
        cluster.nodes().useCheckout(ChildProcess.ROOT);
        for (int id : restartOrder()) {
          stop(id, cluster, load);
          start(id, cluster, load);
        }
      }

      assertAllRunFrom(ChildProcess.ROOT, cluster);
      assertThat(cluster.nodes().failedStarts()).as("failed starts").isZero();
      idle.resumeAndCheck();
      long records = load.finish();
      shares.finish(records);
      System.out.printf("%,d records were acknowledged and audited%n", records);
    }
  }

  /** The order decides whether an old controller meets new brokers, or the other way round. */
  private List<Integer> restartOrder() {
    List<Integer> order = new ArrayList<>(BROKERS);
    Collections.shuffle(order, random);
    return order;
  }

  private static void stop(int id, ProcessCluster cluster, VerifiedLoad load) throws Exception {
    System.out.printf("%s seed %d: restarting broker %d%n", Instant.now(), SEED, id);
    load.awaitFullIsrs();
    cluster.signal(id, "TERM");
    load.awaitWritesToEveryPartition();
  }

  private static void start(int id, ProcessCluster cluster, VerifiedLoad load) throws Exception {
    cluster.start(List.of(id));
    load.assertProgress();
  }

  private static void assertAllRunFrom(Path checkout, ProcessCluster cluster) throws IOException {
    String flag = "-Dodradek.bin=" + checkout.toRealPath().resolve("bin");
    for (int id : BROKERS) {
      assertThat(cluster.nodes().get(id).process().info().commandLine().orElseThrow())
          .contains(flag);
    }
  }
}
