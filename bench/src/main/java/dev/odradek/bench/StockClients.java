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
@SuppressWarnings("FutureReturnValueIgnored") // What was sent is read back, or committed.
final class StockClients {
  private static final int STREAM_RECORDS = 3_000_000;
  private static final int PARTITIONS = 4;

  /** One is over in half a second, which a single compilation in the client can double. */
  private static final int READINGS = 3;

  /**
   * With fewer, the slowest trips are those that wait for the clients' and the broker's compilers.
   */
  private static final int WARMING_TRIPS = 40_000;

  private static final int MANY_PARTITIONS = 3000;
  private static final byte[] VALUE = RawProducer.order(new Random(1));

  private StockClients() {}

  private static KafkaProducer<byte[], byte[]> producer(Map<String, Object> settings) {
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** It is in a new group. */
  private static KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> given, String topic) {
    Map<String, Object> settings = new HashMap<>(given);
    settings.putAll(
        Map.of("group.id", UUID.randomUUID().toString(), "auto.offset.reset", "earliest"));
    var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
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

  static void stream(Stage stage) throws IOException, InterruptedException {
    stream(stage, Map.of());
  }

  /** The first pass warms up. */
  static void stream(Stage stage, Map<String, ?> more) throws IOException, InterruptedException {
    for (String topic : List.of("warm-stream", "stream")) {
      stage.createTopic(topic, PARTITIONS, 1);
      Stage.Cost writing = timeWriting(stage, more, topic);
      List<Stage.Cost> readings = new ArrayList<>();
      while (readings.size() < READINGS) {
        try (var consumer = consumer(stage.clientSettings(more), topic)) {
          stage.settle();
          readings.add(stage.time(() -> read(consumer, STREAM_RECORDS)));
        }
      }
      readings.sort(Comparator.comparingDouble(Stage.Cost::seconds));
      Stage.Cost reading = readings.get(READINGS / 2);
      stage.note(Measure.STOCK_PRODUCER, STREAM_RECORDS / writing.seconds());
      stage.note(Measure.STOCK_CONSUMER, STREAM_RECORDS / reading.seconds());
      stage.note(
          Measure.STOCK_CPU,
          writing.cpuSecondsPerGigabyte(STREAM_RECORDS)
              + reading.cpuSecondsPerGigabyte(STREAM_RECORDS));
    }
  }

  private static Stage.Cost timeWriting(Stage stage, Map<String, ?> more, String topic)
      throws IOException, InterruptedException {
    try (var producer = producer(stage.clientSettings(more))) {
      stage.settle();
      return stage.time(
          () -> {
            IntStream.range(0, STREAM_RECORDS)
                .forEach(i -> producer.send(new ProducerRecord<>(topic, VALUE)));
            producer.flush();
          });
    }
  }

  static void latency(Stage stage) throws IOException, InterruptedException {
    stage.createTopic("latency", 1, 1);
    try (var producer = producer(stage.clientSettings(Map.of("linger.ms", "0")));
        var consumer = consumer(stage.clientSettings(Map.of()), "latency")) {
      Stage.Task trip =
          () -> {
            producer.send(new ProducerRecord<>("latency", VALUE));
            read(consumer, 1);
          };
      for (int i = 0; i < WARMING_TRIPS; i++) {
        trip.run();
      }
      stage.settle();
      double[] micros = Stage.sample(4, trip);
      stage.note(Measure.LATENCY_MEDIAN, Stage.percentile(micros, 50));
      stage.note(Measure.LATENCY_TAIL, Stage.percentile(micros, 99));
    }
  }

  static void transactions(Stage stage) throws IOException, InterruptedException {
    stage.createTopic("payments", 1, 1);
    var commits = new AtomicInteger();
    try (var producer = producer(stage.clientSettings(Map.of("transactional.id", "bench")));
        var consumer =
            consumer(
                stage.clientSettings(Map.of("isolation.level", "read_committed")), "payments")) {
      producer.initTransactions();
      double[] micros =
          stage.sampleWarm(
              3,
              () -> {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("payments", VALUE));
                producer.commitTransaction();
                commits.incrementAndGet();
              });
      read(consumer, commits.get());
      stage.note(Measure.TRANSACTIONS, 1e6 * micros.length / DoubleStream.of(micros).sum());
    }
  }

  static void cycle(Stage stage) throws IOException, InterruptedException {
    stage.note(
        Measure.CYCLE, Stage.percentile(stage.sampleWarm(4, () -> oneCycle(stage)), 50) / 1e3);
  }

  static void oneCycle(Stage stage) throws IOException, InterruptedException {
    String topic = "cycle-" + UUID.randomUUID();
    Stage.await(stage.admin().createTopics(List.of(new NewTopic(topic, 3, (short) 1))).all());
    try (var producer = producer(stage.clientSettings(Map.of()))) {
      IntStream.range(0, 10)
          .forEach(i -> producer.send(new ProducerRecord<>(topic, new byte[] {(byte) i}, VALUE)));
    }
    try (var consumer = consumer(stage.clientSettings(Map.of()), topic)) {
      read(consumer, 10);
      consumer.commitSync();
    }
    Stage.await(stage.admin().deleteTopics(List.of(topic)).all());
  }

  static void manyPartitions(Stage stage) throws IOException, InterruptedException {
    stage.settle();
    stage.note(
        Measure.MANY_PARTITIONS,
        1e3 * stage.time(() -> createAndWrite(stage, "wide", MANY_PARTITIONS)).seconds());
  }

  static void createAndWrite(Stage stage, String topic, int partitions)
      throws IOException, InterruptedException {
    Stage.await(
        stage.admin().createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all());
    // The client takes a whole batch's memory for each partition, and would wait for some to be
    // freed.
    try (var producer = producer(stage.clientSettings(Map.of("batch.size", "1024")))) {
      List<Future<RecordMetadata>> sent =
          IntStream.range(0, partitions)
              .mapToObj(i -> producer.send(new ProducerRecord<>(topic, i, null, VALUE)))
              .toList();
      for (Future<RecordMetadata> each : sent) {
        Bench.expect(0, Stage.await(each).offset(), "as the first offset");
      }
    }
  }
}
