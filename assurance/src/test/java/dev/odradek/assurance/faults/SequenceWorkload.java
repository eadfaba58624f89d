package dev.odradek.assurance.faults;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.platform.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A stock idempotent producer and a consumer group that run until they are told to finish. Each
 * partition's values count up from 0, so a lost, duplicated or reordered record shows as a value at
 * the wrong offset.
 */
final class SequenceWorkload implements AutoCloseable {
  static final String TOPIC = "audited";
  static final String GROUP = "auditors";
  static final int PARTITIONS = 6;
  private static final String PADDING = " " + "x".repeat(200);

  private final String addresses;
  private final KafkaProducer<String, String> producer;
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(3);
  private final Queue<String> violations = new ConcurrentLinkedQueue<>();
  private final AtomicLong acknowledged = new AtomicLong();
  private final AtomicLongArray lastAcknowledged = new AtomicLongArray(PARTITIONS);
  private final AtomicLongArray consumedUntil = new AtomicLongArray(PARTITIONS);
  private final Future<?> writing;
  private final List<Future<?>> reading;
  private long rounds;
  private volatile boolean isClosed;

  private SequenceWorkload(String addresses) {
    this.addresses = addresses;
    producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                addresses,
                "delivery.timeout.ms",
                "600000",
                "request.timeout.ms",
                "5000",
                "max.block.ms",
                "600000"),
            new StringSerializer(),
            new StringSerializer());
    writing = threads.scheduleWithFixedDelay(this::writeRound, 0, 10, MILLISECONDS);
    reading = List.of(threads.submit(this::consumeInGroup), threads.submit(this::consumeInGroup));
  }

  static SequenceWorkload onNewTopic(Admin admin, String addresses, int replicas) throws Exception {
    admin.createTopics(List.of(new NewTopic(TOPIC, PARTITIONS, (short) replicas))).all().get();
    return new SequenceWorkload(addresses);
  }

  private synchronized void writeRound() {
    long number = rounds++;
    for (int partition = 0; partition < PARTITIONS; partition++) {
      producer.send(
          new ProducerRecord<>(TOPIC, partition, null, number + PADDING),
          (stored, failure) -> {
            if (failure != null || stored.offset() != number) {
              violations.add(
                  "Record " + number + " was answered with " + requireNonNullElse(failure, stored));
            } else {
              lastAcknowledged.set(stored.partition(), number);
            }
            acknowledged.incrementAndGet();
          });
    }
  }

  private KafkaConsumer<String, String> consumer(String group) {
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers",
            addresses,
            "group.id",
            group,
            "auto.offset.reset",
            "earliest",
            "request.timeout.ms",
            "5000"),
        new StringDeserializer(),
        new StringDeserializer());
  }

  private void consumeInGroup() {
    try (var consumer = consumer(GROUP)) {
      consumer.subscribe(List.of(TOPIC));
      while (!isClosed) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> check(record, consumedUntil));
      }
    }
  }

  /**
   * Checks a record's value against its offset. A group may receive a record again, but must never
   * skip one.
   */
  private void check(ConsumerRecord<String, String> record, AtomicLongArray seenUntil) {
    long expected = seenUntil.getAndAccumulate(record.partition(), record.offset() + 1, Math::max);
    if (record.offset() > expected || !record.value().equals(record.offset() + PADDING)) {
      violations.add(
          "Partition %d gave %.20s at offset %d, after %d"
              .formatted(record.partition(), record.value(), record.offset(), expected - 1));
    }
  }

  /** Waits until each partition has acknowledged a record that is sent after this call. */
  void awaitWritesToEveryPartition() {
    long next;
    synchronized (this) {
      next = rounds;
    }
    BrokerTestBase.eventually()
        .alias("a write to every partition")
        .until(
            () ->
                IntStream.range(0, PARTITIONS).allMatch(each -> lastAcknowledged.get(each) > next));
  }

  long acknowledged() {
    return acknowledged.get();
  }

  void assertNoViolations() {
    assertThat(violations.stream().limit(10)).isEmpty();
    assertThat(reading).noneMatch(Future::isDone);
  }

  /**
   * Stops producing, waits until everything is acknowledged and consumed, and reads it all once
   * more. Returns the number of records in each partition.
   */
  long finish() {
    assertThat(writing.cancel(false)).as("the producer was still at work").isTrue();
    long count;
    synchronized (this) {
      count = rounds;
    }
    producer.flush();
    Predicate<AtomicLongArray> isComplete =
        seen -> IntStream.range(0, PARTITIONS).allMatch(partition -> seen.get(partition) == count);
    BrokerTestBase.eventually().until(() -> isComplete.test(consumedUntil));
    var readAgain = new AtomicLongArray(PARTITIONS);
    try (var consumer = consumer("last")) {
      consumer.assign(
          IntStream.range(0, PARTITIONS)
              .mapToObj(partition -> new TopicPartition(TOPIC, partition))
              .toList());
      BrokerTestBase.eventually()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> check(record, readAgain));
                return isComplete.test(readAgain);
              });
    }
    assertNoViolations();
    assertThat(acknowledged()).isEqualTo(count * PARTITIONS);
    return count;
  }

  @Override
  public void close() {
    isClosed = true;
    producer.close(Duration.ZERO);
    Threads.shutdownAndAwait(threads);
  }
}
