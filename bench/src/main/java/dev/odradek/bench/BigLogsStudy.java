package dev.odradek.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.averagingDouble;

import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.DeleteTopicsRequest;
import dev.odradek.protocol.message.DeleteTopicsResponse;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import dev.odradek.protocol.message.IncrementalAlterConfigsRequest.AlterableConfig;
import dev.odradek.protocol.message.IncrementalAlterConfigsResponse;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Measures compaction, writing and reading a partition, and restarts, each at two sizes. */
final class BigLogsStudy {
  private static final int RESTARTS = 9;
  private static final int SMALL_RUNS = 10;
  private static final int LARGE_COMPACTIONS = 4;
  private static final String CLEANER_BACKOFF = "log.cleaner.backoff.ms";
  private static final int RECORDS_PER_BATCH = 1000;
  private static final int BATCHES_PER_GIGABYTE = 9100;
  private static final int FIRST_KEY = 10_000_000;
  private static final int TOPIC = 2;
  private static final int BROKER = 4;

  private final Map<Measure, Double> results = new EnumMap<>(Measure.class);
  private final BenchTarget target;
  private final ProcessBuilder command;
  private final Path directory;
  private BenchProcess broker;

  private BigLogsStudy(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    this.target = target;
    this.directory = directory;
    command = target.prepare(directory, port);
    // This affects only Odradek, since Kafka is not started by its script.
    command.environment().put("KAFKA_HEAP_OPTS", "-Xms16m -Xmx256m");
    broker = BenchProcess.launch(command, directory, port);
  }

  static Map<Measure, Double> of(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    var work = new BigLogsStudy(target, directory);
    try {
      work.run();
      return work.results;
    } finally {
      work.broker.close();
    }
  }

  private void run() throws IOException, InterruptedException {
    broker.awaitTopic("warm-up");
    delete("warm-up");
    compareCompactions();
    alternate(this::writeGigabyte, Measure.WRITE_SMALL, Measure.WRITE_LARGE);
    alternate(this::readGigabyte, Measure.READ_SMALL, Measure.READ_LARGE);
    results.put(Measure.PEAK_MEMORY, broker.mebibytes("VmHWM"));
    for (int i = 0; i < SMALL_RUNS; i++) {
      delete("small-" + i);
    }
    broker.stopCleanly();
    compareRestarts();
  }

  /** Small compactions run before and after each large one, because the machine's speed drifts. */
  private void compareCompactions() throws IOException, InterruptedException {
    setConfig(BROKER, "", CLEANER_BACKOFF, "10");
    compact("first", 1_000_000);
    List<Double> small = new ArrayList<>();
    List<Double> large = new ArrayList<>();
    for (int turn = 0; turn < 5 * LARGE_COMPACTIONS; turn++) {
      boolean isLarge = turn % 5 == 2;
      (isLarge ? large : small).add(compact("keys-" + turn, isLarge ? 10_000_000 : 1_000_000));
    }
    results.put(Measure.COMPACT_SMALL, small.stream().collect(averagingDouble(each -> each)));
    results.put(Measure.COMPACT_LARGE, large.stream().collect(averagingDouble(each -> each)));
    setConfig(BROKER, "", CLEANER_BACKOFF, "15000"); // This restores the default.
  }

  /**
   * Alternates restarts with a broker whose partition is almost empty, so that both see the same
   * drift.
   */
  private void compareRestarts() throws IOException, InterruptedException {
    int emptyPort = Bench.freePort();
    ProcessBuilder empty =
        target.prepare(Files.createDirectories(directory.resolve("empty")), emptyPort);
    empty.environment().putAll(command.environment());
    startMs(empty, emptyPort);
    startMs(command, broker.port());
    var emptyMs = new double[RESTARTS];
    var largeMs = new double[RESTARTS];
    for (int i = 0; i < RESTARTS; i++) {
      emptyMs[i] = startMs(empty, emptyPort);
      largeMs[i] = startMs(command, broker.port());
    }
    results.put(Measure.RESTART_EMPTY, Bench.median(DoubleStream.of(emptyMs)));
    results.put(Measure.RESTART_LARGE, Bench.median(DoubleStream.of(largeMs)));
  }

  private double startMs(ProcessBuilder which, int port) throws IOException, InterruptedException {
    Bench.flushPageCache();
    long startNs = System.nanoTime();
    try (BenchProcess started = BenchProcess.launch(which, directory, port)) {
      started.awaitTopic("large");
      double tookMs = 1000 * secondsSince(startNs);
      started.stopCleanly();
      return tookMs;
    }
  }

  /**
   * Returns the seconds that compaction takes. Each key is written twice in a row, so every batch
   * has to be rewritten.
   */
  private double compact(String topic, int keys) throws IOException, InterruptedException {
    broker.awaitTopic(topic);
    setConfig(TOPIC, topic, "segment.ms", "1800000");
    // Apache Kafka's offset map fills halfway through, and at the default ratio it would never
    // clean the other half.
    setConfig(TOPIC, topic, "min.cleanable.dirty.ratio", "0.01");
    long hourAgoMs = System.currentTimeMillis() - 3_600_000;
    try (var producer = new RawProducer(broker.port(), topic, 1);
        var connection = new BlockingConnection(broker.port())) {
      var batch = new BatchBuilder(Compression.NONE);
      for (int i = 1; i <= 2 * keys; i++) {
        // All keys have one length, or ten times as many would be more than ten times the data.
        batch.add(hourAgoMs, ("key-" + (FIRST_KEY + (i - 1) / 2)).getBytes(UTF_8), new byte[20]);
        if (i % RECORDS_PER_BATCH == 0) {
          producer.write(batch);
          batch = new BatchBuilder(Compression.NONE);
        }
      }
      // This timestamp is late enough to roll the segment that is to be compacted.
      producer.write(batch.add(System.currentTimeMillis() + 1_900_000, new byte[1], new byte[1]));
      Bench.flushPageCache();
      long startNs = System.nanoTime();
      setConfig(TOPIC, topic, "cleanup.policy", "compact");
      while (fetch(connection, topic, 2L * keys, 1).get(0).recordCount() == RECORDS_PER_BATCH) {
        if (secondsSince(startNs) > 600) {
          throw new IOException(
              topic + " was not compacted. See broker.log under bench/target/work.");
        }
        Thread.sleep(20);
      }
      double seconds = secondsSince(startNs);
      Bench.expect(keys + 1L, count(connection, topic, 1, 2L * keys + 2), "records");
      delete(topic);
      return seconds;
    }
  }

  private interface Step {
    void take(String topic, int gigabyte) throws IOException, InterruptedException;
  }

  /**
   * Alternates between a gigabyte of the large partition and a whole small one, and also alternates
   * which goes first.
   */
  private void alternate(Step step, Measure small, Measure large)
      throws IOException, InterruptedException {
    for (int turn = 0; turn < 2 * SMALL_RUNS; turn++) {
      boolean isLarge = turn % 4 == 1 || turn % 4 == 2;
      double share = isLarge ? 1 : 1.0 / SMALL_RUNS;
      evictFromPageCache();
      double cpuBefore = broker.userCpuSeconds();
      long startNs = System.nanoTime();
      step.take(isLarge ? "large" : "small-" + turn / 2, isLarge ? turn / 2 : 0);
      results.merge(isLarge ? large : small, share * secondsSince(startNs), Double::sum);
      results.merge(
          isLarge ? Measure.CPU_LARGE : Measure.CPU_SMALL,
          share * (broker.userCpuSeconds() - cpuBefore),
          Double::sum);
    }
  }

  private void writeGigabyte(String topic, int gigabyte) throws IOException, InterruptedException {
    if (gigabyte == 0) {
      broker.awaitTopic(topic);
    }
    try (var producer = new RawProducer(broker.port(), topic, RECORDS_PER_BATCH)) {
      for (int i = 0; i < BATCHES_PER_GIGABYTE; i++) {
        producer.write();
      }
    }
    Bench.flushPageCache();
  }

  private void readGigabyte(String topic, int gigabyte) throws IOException {
    long records = (long) BATCHES_PER_GIGABYTE * RECORDS_PER_BATCH;
    long fromOffset = 1 + gigabyte * records; // Offset 0 holds the record that created the topic.
    try (var connection = new BlockingConnection(broker.port())) {
      Bench.expect(records, count(connection, topic, fromOffset, fromOffset + records), "records");
    }
  }

  private void evictFromPageCache() throws IOException, InterruptedException {
    Bench.flushPageCache();
    Bench.run(
        new ProcessBuilder(
            "find",
            directory.toString(),
            "-name",
            "0*.log",
            "-exec",
            "dd",
            "if={}",
            "iflag=nocache",
            "count=0",
            ";"));
  }

  private static long count(
      BlockingConnection connection, String topic, long offset, long untilOffset)
      throws IOException {
    long records = 0;
    while (offset < untilOffset) {
      for (BatchView batch : fetch(connection, topic, offset, 1 << 20)) {
        records += batch.baseOffset() < untilOffset ? batch.recordCount() : 0;
        offset = batch.lastOffset() + 1;
      }
    }
    return records;
  }

  private static List<BatchView> fetch(
      BlockingConnection connection, String topic, long offset, int maxBytes) throws IOException {
    return RawConsumer.batchesIn(RawConsumer.fetch(connection, topic, offset, maxBytes));
  }

  private void setConfig(int type, String name, String key, String value) throws IOException {
    var request =
        new IncrementalAlterConfigsRequest()
            .resources(
                List.of(
                    new AlterConfigsResource()
                        .resourceType((byte) type)
                        .resourceName(name)
                        .configs(List.of(new AlterableConfig().name(key).value(value)))));
    try (var connection = new BlockingConnection(broker.port())) {
      BlockingConnection.check(
          ((IncrementalAlterConfigsResponse)
                  connection.sendAndReceive(ApiKey.INCREMENTAL_ALTER_CONFIGS, 0, request))
              .responses()
              .get(0)
              .errorCode(),
          "Setting " + key);
    }
  }

  private void delete(String topic) throws IOException {
    var request = new DeleteTopicsRequest().topicNames(List.of(topic)).timeoutMs(60_000);
    try (var connection = new BlockingConnection(broker.port())) {
      BlockingConnection.check(
          ((DeleteTopicsResponse) connection.sendAndReceive(ApiKey.DELETE_TOPICS, 1, request))
              .responses()
              .get(0)
              .errorCode(),
          "Deleting " + topic);
    }
  }

  private static double secondsSince(long startNs) {
    return (System.nanoTime() - startNs) / 1e9;
  }
}
