package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Resets three brokers again and again, while clients of every kind keep working. Set {@code
 * -Dresets} for more.
 */
@Tag("slow")
class ManyResetsTest extends ClusterTestBase {
  private static final int RESETS = Integer.getInteger("resets", 30);
  private static final int WARM_UP_RESETS = 20;
  private static final long SLACK_BYTES = 2 << 20;
  private static final int SLACK_FILES = 30;
  private static final List<String> SEEDS = List.of("a", "b", "c");

  private final AtomicBoolean isDone = new AtomicBoolean();

  @TempDir Path dir;

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void eachLeavesTheSeededStateAndNoneLeaks() throws Exception {
    Path seeds =
        Files.write(
            dir.resolve("seeds.jsonl"),
            Stream.of("orders", "busy")
                .flatMap(
                    topic ->
                        SEEDS.stream()
                            .map(
                                value ->
                                    "{\"topic\": \"%s\", \"partition\": 0, \"value\": \"%s\"}"
                                        .formatted(topic, value)))
                .toList());
    start(cluster(3).topic("busy", 3).seed(seeds));
    var sent = new AtomicLong();
    var committed = new AtomicLong();
    var received = new AtomicLong();
    var plain = producer();
    var till = producer("transactional.id=till");
    till.initTransactions();
    var tail = consumer("group.id=tail", "heartbeat.interval.ms=20", "auto.commit.interval.ms=20");
    tail.subscribe(List.of("busy"));
    List<CompletableFuture<Void>> clients =
        List.of(
            repeat(
                () -> {
                  assertThat(
                          plain.send(
                              new ProducerRecord<>(
                                  "busy", (int) (sent.incrementAndGet() % 3), null, "plain")))
                      .succeedsWithin(Duration.ofSeconds(30));
                }),
            repeat(
                () -> {
                  till.beginTransaction();
                  till.send(new ProducerRecord<>("busy", 0, null, "in a transaction"));
                  till.commitTransaction();
                  committed.incrementAndGet();
                }),
            repeat(() -> received.addAndGet(tail.poll(Duration.ofMillis(20)).count())));
    try {
      var producer = producer();
      var consumer = member("billing");
      Admin admin = admin();
      assertThat(read(consumer, SEEDS.size())).isEqualTo(SEEDS);
      IntStream.range(0, WARM_UP_RESETS).forEach(i -> useAndReset(i, producer, consumer, admin));
      Usage before = Usage.now();

      IntStream.range(0, RESETS).forEach(i -> useAndReset(i, producer, consumer, admin));

      eventually()
          .untilAsserted(
              () -> {
                Usage after = Usage.now();
                assertThat(after.memoryBytes()).isLessThan(before.memoryBytes() + SLACK_BYTES);
                assertThat(after.openFiles()).isLessThan(before.openFiles() + SLACK_FILES);
                assertThat(after.storedFiles()).isLessThan(before.storedFiles() + SLACK_FILES);
                assertThat(after.threads()).isLessThan(before.threads() + 10);
              });
      for (AtomicLong progress : List.of(sent, committed, received)) {
        long atTheEnd = progress.get();
        eventually()
            .failFast(
                () -> clients.stream().filter(Future::isDone).forEach(CompletableFuture::join))
            .until(() -> progress.get() > atTheEnd + 1);
      }
    } finally {
      isDone.set(true);
      clients.forEach(client -> assertThat(client).succeedsWithin(Duration.ofMinutes(1)));
    }
  }

  private void useAndReset(
      int round,
      KafkaProducer<String, String> producer,
      KafkaConsumer<String, String> consumer,
      Admin admin) {
    write(producer, "tea " + round);
    assertThat(read(consumer, 1)).containsExactly("tea " + round);
    consumer.commitSync();
    kafka.createTopic("scratch-" + round, 1);
    var offsets = Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(1));
    assertThat(admin.alterConsumerGroupOffsets("audit", offsets).all())
        .succeedsWithin(Duration.ofSeconds(30));

    kafka.reset();

    assertThat(kafka.records("orders"))
        .extracting(each -> each.offset() + "=" + each.valueText())
        .containsExactly("0=a", "1=b", "2=c");
    // The running producers write at once, but never before or between the seeds.
    assertThat(kafka.records("busy")).extracting(TopicRecord::valueText).startsWith("a", "b", "c");
    assertThat(admin.listTopics().names())
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo(Set.of("orders", "busy"));
    // The open member of billing brings its group back with any heartbeat, but not its offsets.
    assertThat(kafka.describe()).doesNotContain("'audit'");
    assertThat(admin.listConsumerGroupOffsets("billing").partitionsToOffsetAndMetadata())
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo(Map.of());

    assertThat(read(consumer, SEEDS.size())).as("round " + round).isEqualTo(SEEDS);
  }

  private CompletableFuture<Void> repeat(Runnable work) {
    return CompletableFuture.runAsync(
        () -> {
          while (!isDone.get()) {
            work.run();
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
          }
        },
        task -> new Thread(task).start());
  }

  private record Usage(long memoryBytes, long openFiles, long storedFiles, int threads) {
    static Usage now() {
      LeakSnapshot snapshot = LeakSnapshot.take();
      return new Usage(
          LeakSnapshot.memoryBytes(),
          LeakSnapshot.openFiles(),
          snapshot.directories().stream()
              .mapToLong(name -> countFiles(new File(System.getProperty("java.io.tmpdir"), name)))
              .sum(),
          snapshot.threads().size());
    }

    private static long countFiles(File file) {
      File[] children = file.listFiles();
      return 1 + (children == null ? 0 : Stream.of(children).mapToLong(Usage::countFiles).sum());
    }
  }
}
