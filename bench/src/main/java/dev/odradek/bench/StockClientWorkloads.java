package dev.odradek.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The workloads of Apache's Java clients, which run in this JVM. */
// Every send is checked by reading it back or committing it.
@SuppressWarnings("FutureReturnValueIgnored")
final class StockClientWorkloads {
  private static final int STREAM_RECORDS = 3_000_000;
  private static final int PARTITIONS = 4;

  /**
   * One read takes half a second, which a single JIT compilation in the client can double, so the
   * median of several counts.
   */
  private static final int READINGS = 3;

  /** With fewer, the slowest round trips would be those that wait for the JIT compilers. */
  private static final int WARMING_TRIPS = 40_000;

  private static final int MANY_PARTITIONS = 3000;
  private static final byte[] VALUE = RawProducer.sampleValue(new Random(1));

  private StockClientWorkloads() {}

  private static KafkaProducer<byte[], byte[]> producer(Map<String, Object> config) {
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Returns a consumer in a new group. */
  private static KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> given, String topic) {
    Map<String, Object> config = new HashMap<>(given);
    config.putAll(
        Map.of("group.id", UUID.randomUUID().toString(), "auto.offset.reset", "earliest"));
    var consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  private static void read(KafkaConsumer<byte[], byte[]> consumer, int records) throws IOException {
    int read = 0;
    for (int polled = 1; polled > 0 && read < records; read += polled) {
      polled = consumer.poll(Duration.ofMinutes(1)).count();
    }
    Bench.expect(records, read, "records");
  }

  static void stream(BenchSession session) throws IOException, InterruptedException {
    stream(session, Map.of());
  }

  /**
   * Produces and consumes two topics. The first is the warm-up, and the second's figures replace
   * it.
   */
  static void stream(BenchSession session, Map<String, ?> more)
      throws IOException, InterruptedException {
    for (String topic : List.of("warm-stream", "stream")) {
      session.createTopic(topic, PARTITIONS, 1);
      BenchSession.Cost writing = timeWriting(session, more, topic);
      List<BenchSession.Cost> readings = new ArrayList<>();
      while (readings.size() < READINGS) {
        try (var consumer = consumer(session.clientConfig(more), topic)) {
          session.awaitIdle();
          readings.add(session.time(() -> read(consumer, STREAM_RECORDS)));
        }
      }
      readings.sort(Comparator.comparingDouble(BenchSession.Cost::seconds));
      BenchSession.Cost reading = readings.get(READINGS / 2);
      session.report(Measure.STOCK_PRODUCER, STREAM_RECORDS / writing.seconds());
      session.report(Measure.STOCK_CONSUMER, STREAM_RECORDS / reading.seconds());
      session.report(
          Measure.STOCK_CPU,
          writing.cpuSecondsPerGigabyte(STREAM_RECORDS)
              + reading.cpuSecondsPerGigabyte(STREAM_RECORDS));
    }
  }

  private static BenchSession.Cost timeWriting(
      BenchSession session, Map<String, ?> more, String topic)
      throws IOException, InterruptedException {
    try (var producer = producer(session.clientConfig(more))) {
      session.awaitIdle();
      return session.time(
          () -> {
            IntStream.range(0, STREAM_RECORDS)
                .forEach(i -> producer.send(new ProducerRecord<>(topic, VALUE)));
            producer.flush();
          });
    }
  }

  static void latency(BenchSession session) throws IOException, InterruptedException {
    session.createTopic("latency", 1, 1);
    try (var producer = producer(session.clientConfig(Map.of("linger.ms", "0")));
        var consumer = consumer(session.clientConfig(Map.of()), "latency")) {
      BenchSession.Task trip =
          () -> {
            producer.send(new ProducerRecord<>("latency", VALUE));
            read(consumer, 1);
          };
      for (int i = 0; i < WARMING_TRIPS; i++) {
        trip.run();
      }
      session.awaitIdle();
      double[] micros = BenchSession.sample(4, trip);
      session.report(Measure.LATENCY_MEDIAN, BenchSession.percentile(micros, 50));
      session.report(Measure.LATENCY_TAIL, BenchSession.percentile(micros, 99));
    }
  }

  static void transactions(BenchSession session) throws IOException, InterruptedException {
    session.createTopic("payments", 1, 1);
    var commits = new AtomicInteger();
    try (var producer = producer(session.clientConfig(Map.of("transactional.id", "bench")));
        var consumer =
            consumer(
                session.clientConfig(Map.of("isolation.level", "read_committed")), "payments")) {
      producer.initTransactions();
      double[] micros =
          session.sampleWarm(
              3,
              () -> {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("payments", VALUE));
                producer.commitTransaction();
                commits.incrementAndGet();
              });
      read(consumer, commits.get());
      session.report(Measure.TRANSACTIONS, 1e6 * micros.length / DoubleStream.of(micros).sum());
    }
  }

  static void cycle(BenchSession session) throws IOException, InterruptedException {
    session.report(
        Measure.CYCLE,
        BenchSession.percentile(session.sampleWarm(4, () -> oneCycle(session)), 50) / 1e3);
  }

  static void oneCycle(BenchSession session) throws IOException, InterruptedException {
    String topic = "cycle-" + UUID.randomUUID();
    BenchSession.await(
        session.admin().createTopics(List.of(new NewTopic(topic, 3, (short) 1))).all());
    try (var producer = producer(session.clientConfig(Map.of()))) {
      IntStream.range(0, 10)
          .forEach(i -> producer.send(new ProducerRecord<>(topic, new byte[] {(byte) i}, VALUE)));
    }
    try (var consumer = consumer(session.clientConfig(Map.of()), topic)) {
      read(consumer, 10);
      consumer.commitSync();
    }
    BenchSession.await(session.admin().deleteTopics(List.of(topic)).all());
  }

  static void manyPartitions(BenchSession session) throws IOException, InterruptedException {
    session.awaitIdle();
    session.report(
        Measure.MANY_PARTITIONS,
        1e3 * session.time(() -> createAndWrite(session, "wide", MANY_PARTITIONS)).seconds());
  }

  static void createAndWrite(BenchSession session, String topic, int partitions)
      throws IOException, InterruptedException {
    BenchSession.await(
        session.admin().createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all());
    // The client takes a whole batch's memory for each partition, and would wait for some to be
    // freed.
    try (var producer = producer(session.clientConfig(Map.of("batch.size", "1024")))) {
      List<Future<RecordMetadata>> sent =
          IntStream.range(0, partitions)
              .mapToObj(i -> producer.send(new ProducerRecord<>(topic, i, null, VALUE)))
              .toList();
      for (Future<RecordMetadata> each : sent) {
        Bench.expect(0, BenchSession.await(each).offset(), "as the first offset");
      }
    }
  }
}
