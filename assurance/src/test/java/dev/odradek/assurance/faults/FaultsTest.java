package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.assurance.faults.FaultCatalog.Fault;
import dev.odradek.platform.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Injects faults into broker processes under a {@link VerifiedLoad} and a {@link ShareWorkload}.
 * Each test takes half of {@code -Dminutes}, and {@code -Dfaults} is a pattern for the faults'
 * names. Logs and data stay in {@code target/faults}.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
class FaultsTest {
  private static final long SEED = Long.getLong("seed", System.currentTimeMillis());
  private static final Duration LENGTH =
      Duration.ofMinutes(Long.getLong("minutes", 30)).dividedBy(2);
  private static final String CHOSEN_FAULTS = System.getProperty("faults", ".*");

  private final Random random = new Random(SEED);
  private final Instant end = Instant.now().plus(LENGTH);

  @Test
  void onZooKeeperNoAcknowledgedRecordIsLostCopiedOrReordered() throws Exception {
    try (var cluster = new ZooKeeperProcessCluster(emptyDir("zookeeper"))) {
      cluster.startZooKeeper();
      run(cluster, faults -> faults.onZooKeeper(cluster));
    }
  }

  @Test
  void onVotersNoAcknowledgedRecordIsLostCopiedOrReordered() throws Exception {
    try (var network = new NetworkNamespaces(ProcessCluster.BROKERS.size());
        var cluster = VoterProcessCluster.on(network, emptyDir("voters"))) {
      run(cluster, faults -> faults.onVoters(network));
    }
  }

  static Path emptyDir(String name) throws IOException {
    Path dir = Path.of("target/faults", name).toAbsolutePath();
    new LocalDisk().deleteTree(dir);
    return Files.createDirectories(dir);
  }

  private void run(ProcessCluster cluster, Function<FaultCatalog, Map<String, Fault>> choice)
      throws Exception {
    cluster.start(ProcessCluster.BROKERS);
    try (var load = new VerifiedLoad(cluster, random);
        var queue =
            new ShareWorkload(cluster.addresses(), "queue").configureAt(cluster.address(1))) {
      Map<String, Fault> faults = choice.apply(new FaultCatalog(cluster, load, random));
      faults.keySet().removeIf(name -> !name.matches(CHOSEN_FAULTS));
      assertThat(faults).as("the faults that match -Dfaults").isNotEmpty();
      load.start();
      queue.startStockConsumers();
      Map<String, Integer> counts = new TreeMap<>();
      List<String> deck = new ArrayList<>();
      do {
        if (deck.isEmpty()) {
          deck.addAll(faults.keySet());
          Collections.shuffle(deck, random);
        }
        String name = deck.remove(0);
        List<Integer> victims = new ArrayList<>(ProcessCluster.BROKERS);
        Collections.shuffle(victims, random);
        System.out.printf(
            "%s seed %d: %s, of the brokers %s%n", Instant.now(), SEED, name, victims);
        load.transfers().killOrPauseWorker();
        faults.get(name).inject(victims);
        load.transfers().restoreWorkers();
        load.assertProgress();
        queue.assertProgress();
        counts.merge(name, 1, Integer::sum);
      } while (Instant.now().isBefore(end));
      long records = load.finish();
      queue.finish(records);
      assertThat(queue.rejections()).isZero();
      System.out.printf("%,d records were acknowledged and audited, through %s%n", records, counts);
    }
  }
}
