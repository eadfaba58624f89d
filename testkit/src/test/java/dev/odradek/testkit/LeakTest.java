package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Checks that closed clusters leave no threads, files or memory behind. Buffers that are never
 * released already fail any test class, but memory that stays reachable does not.
 */
class LeakTest extends ClusterTestBase {
  private static final long SLACK_BYTES = 8 << 20;

  private static void useCluster(int brokers, Consumer<EmbeddedCluster> lastAction) {
    try (EmbeddedCluster cluster = cluster(brokers).start()) {
      try (var producer =
          new KafkaProducer<>(
              withFastProducer(cluster.clientSettings()),
              new StringSerializer(),
              new StringSerializer())) {
        write(producer, "tea");
      }
      assertThat(cluster.records("orders")).hasSize(1);
      lastAction.accept(cluster);
    }
  }

  private static Map<String, Object> withFastProducer(Map<String, Object> config) {
    config.putAll(Map.of("linger.ms", 0, "enable.idempotence", false));
    return config;
  }

  private static void assertNothingIsLeftBy(Runnable work) {
    useCluster(3, any -> {});
    LeakSnapshot before = LeakSnapshot.take();
    long files = LeakSnapshot.openFiles();
    long memoryBytes = LeakSnapshot.memoryBytes();

    work.run();

    assertThat(LeakSnapshot.take()).isEqualTo(before);
    assertThat(before.threads()).isEmpty();
    assertThat(LeakSnapshot.openFiles()).isLessThanOrEqualTo(files);
    eventually()
        .untilAsserted(
            () -> assertThat(LeakSnapshot.memoryBytes()).isLessThan(memoryBytes + SLACK_BYTES));
  }

  @Test
  @Tag("slow")
  void fiveHundredClustersInARowLeaveNothing() {
    assertNothingIsLeftBy(
        () -> IntStream.range(0, 500).forEach(i -> useCluster(i % 50 == 0 ? 3 : 1, any -> {})));
  }

  @Test
  void eightAtOnceLeaveNothingWhateverStateTheyAreClosedIn() {
    List<Consumer<EmbeddedCluster>> lastActions =
        List.of(
            cluster -> {},
            cluster -> cluster.broker(1).kill(),
            cluster -> cluster.brokers().forEach(EmbeddedBroker::stop),
            cluster -> cluster.brokers().forEach(EmbeddedBroker::pause),
            cluster -> cluster.brokers().forEach(EmbeddedBroker::stall),
            cluster -> cluster.brokers().forEach(EmbeddedBroker::fillDisk),
            cluster -> cluster.brokers().forEach(EmbeddedBroker::restart),
            cluster -> cluster.cutLink(1, 2));
    var allAreUp = new Phaser(lastActions.size());

    assertNothingIsLeftBy(
        () ->
            lastActions.stream()
                .map(
                    lastAction ->
                        CompletableFuture.runAsync(
                            () ->
                                useCluster(
                                    3,
                                    lastAction.andThen(
                                        cluster -> allAreUp.arriveAndAwaitAdvance())),
                            task -> new Thread(task).start()))
                .toList()
                .forEach(run -> assertThat(run).succeedsWithin(Duration.ofMinutes(1))));
  }
}
