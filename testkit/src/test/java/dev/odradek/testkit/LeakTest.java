package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/**
 * A buffer that is never released fails any test class. These also look for what is merely kept.
 */
class LeakTest extends KitTest {
  private static final long SLACK_BYTES = 8 << 20;

  private static void use(int brokers, Consumer<EmbeddedCluster> ending) {
    try (EmbeddedCluster own = cluster(brokers).start()) {
      try (var producer =
          new KafkaProducer<>(
              with(own.clientSettings()), new StringSerializer(), new StringSerializer())) {
        write(producer, "tea");
      }
      assertThat(own.records("orders")).hasSize(1);
      ending.accept(own);
    }
  }

  private static Map<String, Object> with(Map<String, Object> settings) {
    settings.putAll(Map.of("linger.ms", 0, "enable.idempotence", false));
    return settings;
  }

  private static long memoryBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT).metric().usedDirectMemory();
  }

  private static void assertNothingIsLeftBy(Runnable work) {
    use(3, any -> {});
    Traces traces = Traces.now();
    long files = Traces.openFiles();
    long memoryBytes = memoryBytes();

    work.run();

    assertThat(Traces.now()).isEqualTo(traces);
    assertThat(traces.threads()).isEmpty();
    assertThat(Traces.openFiles()).isLessThanOrEqualTo(files);
    eventually()
        .untilAsserted(() -> assertThat(memoryBytes()).isLessThan(memoryBytes + SLACK_BYTES));
  }

  @Test
  void fiveHundredClustersInARowLeaveNothing() {
    assertNothingIsLeftBy(
        () -> IntStream.range(0, 500).forEach(i -> use(i % 50 == 0 ? 3 : 1, any -> {})));
  }

  @Test
  void eightAtOnceLeaveNothingWhateverStateTheyAreClosedIn() {
    List<Consumer<EmbeddedCluster>> endings =
        List.of(
            own -> {},
            own -> own.broker(1).kill(),
            own -> own.brokers().forEach(EmbeddedBroker::stop),
            own -> own.brokers().forEach(EmbeddedBroker::pause),
            own -> own.brokers().forEach(EmbeddedBroker::stall),
            own -> own.brokers().forEach(EmbeddedBroker::fillDisk),
            own -> own.brokers().forEach(EmbeddedBroker::restart),
            own -> own.cutLink(1, 2));
    var allAreUp = new Phaser(endings.size());

    assertNothingIsLeftBy(
        () ->
            endings.stream()
                .map(
                    ending ->
                        CompletableFuture.runAsync(
                            () -> use(3, ending.andThen(own -> allAreUp.arriveAndAwaitAdvance())),
                            task -> new Thread(task).start()))
                .toList()
                .forEach(run -> assertThat(run).succeedsWithin(Duration.ofMinutes(1))));
  }
}
