package dev.odradek.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The workloads of Apache's share consumer, on its defaults. Each reads as a new group, from the
 * earliest offset.
 */
// Every send is checked by counting what is stored.
@SuppressWarnings("FutureReturnValueIgnored")
final class ShareWorkloads {
  private static final String TOPIC = "queue";
  private static final int CONSUMERS = 8;
  private static final int RECORDS = 6_000_000;
  private static final int WARMING_RECORDS = RECORDS / 2;
  private static final int NEW_CONSUMERS = 3;
  private static final long JOINING_PAUSE_MS = 200;

  private final BenchSession session;
  private final CountDownLatch joined = new CountDownLatch(CONSUMERS);
  private final AtomicLong received = new AtomicLong();

  private ShareWorkloads(BenchSession session) {
    this.session = session;
  }

  static void run(BenchSession session) throws IOException, InterruptedException {
    session.createTopic(TOPIC, 1, 1);
    byte[] value = RawProducer.sampleValue(new Random(1));
    try (var producer =
        new KafkaProducer<>(
            session.clientConfig(Map.of()), new ByteArraySerializer(), new ByteArraySerializer())) {
      IntStream.range(0, RECORDS).forEach(i -> producer.send(new ProducerRecord<>(TOPIC, value)));
    }
    session.expectStored(TOPIC, 1, RECORDS);
    session.awaitIdle();
    var workloads = new ShareWorkloads(session);
    workloads.drain();
    workloads.firstRecord();
  }

  private String newGroup() throws IOException, InterruptedException {
    String group = UUID.randomUUID().toString();
    var resource = new ConfigResource(ConfigResource.Type.GROUP, group);
    var earliest = new ConfigEntry("share.auto.offset.reset", "earliest");
    BenchSession.await(
        session
            .admin()
            .incrementalAlterConfigs(
                Map.of(resource, List.of(new AlterConfigOp(earliest, AlterConfigOp.OpType.SET))))
            .all());
    session.awaitIdle();
    return group;
  }

  private KafkaShareConsumer<byte[], byte[]> consumer(String group) {
    var consumer =
        new KafkaShareConsumer<>(
            session.clientConfig(Map.of("group.id", group)),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.subscribe(List.of(TOPIC));
    return consumer;
  }

  /** Times the second half of the records. The first half is the warm-up. */
  private void drain() throws IOException, InterruptedException {
    String group = newGroup();
    ExecutorService threads = Executors.newFixedThreadPool(CONSUMERS);
    try {
      List<Future<Void>> consumers =
          Stream.generate(() -> threads.submit(() -> consume(group))).limit(CONSUMERS).toList();
      long before = awaitReceived(WARMING_RECORDS, consumers);
      BenchSession.Cost cost = session.time(() -> awaitReceived(RECORDS, consumers));
      for (Future<Void> consumer : consumers) {
        BenchSession.await(consumer);
      }
      Bench.expect(RECORDS, received.get(), "delivered records");
      session.report(Measure.SHARE_CONSUMERS, (RECORDS - before) / cost.seconds());
      session.report(Measure.SHARE_CPU, cost.cpuSecondsPerGigabyte(RECORDS - before));
    } finally {
      threads.shutdownNow();
    }
  }

  private long awaitReceived(long records, List<Future<Void>> consumers)
      throws InterruptedException {
    while (received.get() < records && consumers.stream().noneMatch(Future::isDone)) {
      Thread.sleep(5);
    }
    return received.get();
  }

  /**
   * A consumer goes slowly until all have had records, so that the time that they take to join is
   * not counted.
   */
  private @Nullable Void consume(String group) throws InterruptedException {
    try (var consumer = consumer(group)) {
      boolean hasJoined = false;
      while (received.get() < RECORDS) {
        int count = consumer.poll(Duration.ofMillis(100)).count();
        received.addAndGet(count);
        if (count > 0 && joined.getCount() > 0) {
          if (!hasJoined) {
            hasJoined = true;
            joined.countDown();
          }
          consumer.commitSync();
          Thread.sleep(JOINING_PAUSE_MS);
        }
      }
      consumer.commitSync(); // A close would release the last records, for another to count again.
    }
    return null;
  }

  private void firstRecord() throws IOException, InterruptedException {
    double[] timesMs = new double[NEW_CONSUMERS];
    for (int i = 0; i < NEW_CONSUMERS; i++) {
      String group = newGroup();
      long startNs = System.nanoTime();
      try (var consumer = consumer(group)) {
        var records = consumer.poll(Duration.ofMinutes(1));
        timesMs[i] = (double) (System.nanoTime() - startNs) / 1e6;
        Bench.expect(0, records.iterator().next().offset(), "as the first offset");
      }
    }
    session.report(Measure.SHARE_FIRST_RECORD, Bench.median(DoubleStream.of(timesMs)));
  }
}
