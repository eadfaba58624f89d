package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Kills each broker in turn under stock share consumers, spring-kafka's share listener and an
 * exactly-once Streams application in a streams group. With {@code -Dapache} the brokers are Apache
 * Kafka's. Logs and data stay in {@code target/faults}.
 */
class GroupFailoverTest {

  private static RestartableCluster clusterOf(int size) throws IOException {
    Path dir = FaultsTest.emptyDir("groups-on-" + size);
    if (Boolean.getBoolean("apache")) {
      return new ApacheProcessCluster(dir, size);
    }
    return size == 1
        ? new StandaloneProcess(dir)
        : VoterProcessCluster.onLoopback(dir, /* hasLoginBetweenBrokers= */ false);
  }

  @ParameterizedTest(name = "on {0}")
  @ValueSource(ints = {1, 3})
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void noAcceptIsForgottenAndEachRecordIsCountedOnce(int size, @TempDir Path stateDir)
      throws Exception {
    List<Integer> brokers = ProcessCluster.BROKERS.subList(0, size);
    try (var cluster = clusterOf(size)) {
      cluster.start(brokers);
      String addresses = cluster.addresses();
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", addresses));
          var stock = new ShareWorkload(addresses, "stock").configureAt(cluster.address(1));
          var spring = new ShareWorkload(addresses, "spring").configureAt(cluster.address(1));
          var sequences = SequenceWorkload.onNewTopic(admin, addresses, size);
          var counter = new CountingWorkload(addresses, size, stateDir)) {
        stock.startStockConsumers();
        spring.startSpringListener();
        Runnable assertProgress =
            () -> {
              stock.assertProgress();
              spring.assertProgress();
              counter.assertProgress();
            };
        assertProgress.run();
        for (int id : brokers) {
          ZooKeeperProcessCluster.awaitFullIsrs(admin);
          stock.beforeKill();
          spring.beforeKill();
          System.out.printf("%s killing broker %d of %d%n", Instant.now(), id, size);
          cluster.kill(id);
          if (size > 1) {
            sequences.awaitWritesToEveryPartition();
            assertProgress.run();
          }
          cluster.start(List.of(id));
          assertProgress.run();
        }
        long perPartition = sequences.finish();
        stock.finish(perPartition * SequenceWorkload.PARTITIONS);
        spring.finish(perPartition * SequenceWorkload.PARTITIONS);
        counter.finish(perPartition);
        assertThat(stock.rejections()).isZero();
      }
    }
  }
}
