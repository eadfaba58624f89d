package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.application.WordCounter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Kills each broker in turn under stock share consumers, spring-kafka's share listener and an
 * exactly-once Streams application. With {@code -Dapache} the brokers are Apache Kafka's. Logs and
 * data stay in {@code target/faults}.
 */
class GroupFailoverTest {
  private static final int LINES_PER_KILL = 40;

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
  void noAcceptIsForgottenAndEachWordIsCountedOnce(int size, @TempDir Path stateDir)
      throws Exception {
    List<Integer> brokers = ProcessCluster.BROKERS.subList(0, size);
    try (var cluster = clusterOf(size)) {
      cluster.start(brokers);
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.addresses()));
          var stock =
              new ShareWorkload(cluster.addresses(), "stock").configureAt(cluster.address(1));
          var spring =
              new ShareWorkload(cluster.addresses(), "spring").configureAt(cluster.address(1));
          var counter = new WordCounter(cluster.addresses(), "lines", size)) {
        var topic = new NewTopic(SequenceWorkload.TOPIC, SequenceWorkload.PARTITIONS, (short) size);
        admin.createTopics(List.of(topic)).all().get();
        stock.startStockConsumers();
        spring.startSpringListener();
        counter.start(stateDir);
        List<ShareWorkload> groups = List.of(stock, spring);
        try (var sequences = new SequenceWorkload(cluster.addresses())) {
          int words = count(counter, 0);
          for (int id : brokers) {
            groups.forEach(ShareWorkload::assertProgress);
            ZooKeeperProcessCluster.awaitFullIsrs(admin);
            groups.forEach(ShareWorkload::beforeKill);
            words = write(counter, words);
            System.out.printf("%s killing broker %d of %d%n", Instant.now(), id, size);
            cluster.kill(id);
            if (size > 1) {
              words = count(counter, words);
              groups.forEach(ShareWorkload::assertProgress);
            }
            cluster.start(List.of(id));
            words = count(counter, words);
          }
          groups.forEach(ShareWorkload::assertProgress);
          long records = sequences.finish() * SequenceWorkload.PARTITIONS;
          groups.forEach(group -> group.finish(records));
          assertThat(stock.rejections()).isZero();
          count(counter, words);
        }
      }
    }
  }

  /** Writes further lines with the word, and returns how many there are then. */
  private static int write(WordCounter counter, int before) throws Exception {
    for (int line = 0; line < LINES_PER_KILL; line++) {
      counter.write(0, "word " + line);
    }
    return before + LINES_PER_KILL;
  }

  /** Writes further lines, and waits until all are counted. */
  private static int count(WordCounter counter, int before) throws Exception {
    int words = write(counter, before);
    counter.awaitCount("word@0", words);
    return words;
  }
}
