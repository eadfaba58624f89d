package dev.odradek.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Running brokers, the means to time work against them, and the figures measured so far. */
final class BenchSession implements AutoCloseable {
  private static final int ATTEMPTS = 1200;

  /**
   * Below this load the brokers count as idle. A JIT compiler that is still at work would be
   * charged to the next measurement.
   */
  private static final double QUIET_CORES = 0.15;

  private final List<BenchProcess> processes;
  private final boolean isFloor;
  private final Map<Measure, Double> results;
  private @Nullable Admin admin;

  interface Task {
    void run() throws IOException, InterruptedException;
  }

  /** Elapsed time, and the CPU time of the brokers and of their ZooKeeper if they have one. */
  record Cost(double seconds, double cpuSeconds) {
    double cpuSecondsPerGigabyte(long records) {
      return cpuSeconds / ((double) records * RawProducer.RECORD_BYTES / 1e9);
    }
  }

  BenchSession(List<BenchProcess> processes, boolean isFloor, Map<Measure, Double> results) {
    this.processes = processes;
    this.isFloor = isFloor;
    this.results = results;
  }

  static BenchSession of(BenchProcess broker) {
    return new BenchSession(List.of(broker), false, new EnumMap<>(Measure.class));
  }

  BenchProcess broker() {
    return processes.get(0);
  }

  Map<Measure, Double> results() {
    return results;
  }

  void report(Measure measure, double figure) {
    results.put(measure, figure);
  }

  Map<String, Object> clientConfig(Map<String, ?> more) {
    Map<String, Object> config =
        new HashMap<>(Map.of("bootstrap.servers", "localhost:" + broker().port()));
    config.putAll(more);
    return config;
  }

  Admin admin() {
    admin =
        admin == null
            ? Admin.create(clientConfig(Map.of("default.api.timeout.ms", "300000")))
            : admin;
    return admin;
  }

  static <T> T await(Future<T> future) throws IOException, InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw new IOException(e);
    }
  }

  /** Creates a topic, waits until it is served, and returns the port of each partition's leader. */
  List<Integer> createTopic(String name, int partitions, int replicas)
      throws IOException, InterruptedException {
    for (int attempt = 0; !isFloor; attempt++) {
      try {
        if (!await(admin().listTopics().names()).contains(name)) {
          await(
              admin()
                  .createTopics(List.of(new NewTopic(name, partitions, (short) replicas)))
                  .all());
        }
        Bench.expect(partitions, endsOf(name, partitions).count(), "partitions");
        return requireNonNull(
                await(admin().describeTopics(List.of(name)).allTopicNames()).get(name))
            .partitions()
            .stream()
            .map(partition -> partition.leader().port())
            .toList();
      } catch (IOException notAllThereYet) {
        if (attempt == ATTEMPTS) {
          throw notAllThereYet;
        }
        Thread.sleep(50);
      }
    }
    return Collections.nCopies(partitions, broker().port());
  }

  /** Checks that the partitions' high watermarks add up to that many records. */
  void expectStored(String topic, int partitions, long records)
      throws IOException, InterruptedException {
    if (!isFloor) {
      Bench.expect(records, endsOf(topic, partitions).sum(), "stored records");
    }
  }

  private LongStream endsOf(String topic, int partitions) throws IOException, InterruptedException {
    var asked =
        partitionsOf(topic, partitions).stream()
            .collect(toMap(each -> each, each -> OffsetSpec.latest()));
    return await(admin().listOffsets(asked).all()).values().stream().mapToLong(end -> end.offset());
  }

  static List<TopicPartition> partitionsOf(String topic, int count) {
    return IntStream.range(0, count).mapToObj(index -> new TopicPartition(topic, index)).toList();
  }

  double cpuSeconds() throws IOException {
    double sum = 0;
    for (BenchProcess process : processes) {
      sum += process.cpuSeconds();
    }
    return sum;
  }

  /** Flushes the page cache, and waits for up to five seconds until the brokers are idle. */
  void awaitIdle() throws IOException, InterruptedException {
    Bench.flushPageCache();
    double busyCores = 1;
    for (int tenths = 0; tenths < 50 && busyCores > QUIET_CORES; tenths++) {
      busyCores = 10 * time(() -> Thread.sleep(100)).cpuSeconds;
    }
  }

  Cost time(Task task) throws IOException, InterruptedException {
    double cpuBefore = cpuSeconds();
    long startNs = System.nanoTime();
    task.run();
    return new Cost((double) (System.nanoTime() - startNs) / 1e9, cpuSeconds() - cpuBefore);
  }

  /** Runs the task once to warm up, and once more to be measured. */
  Cost timeWarm(Task task) throws IOException, InterruptedException {
    task.run();
    awaitIdle();
    return time(task);
  }

  /**
   * Repeats the task for that many seconds to warm up and as many to be measured. Returns the
   * durations in µs, sorted.
   */
  double[] sampleWarm(int seconds, Task task) throws IOException, InterruptedException {
    sample(seconds, task);
    awaitIdle();
    return sample(seconds, task);
  }

  static double[] sample(int seconds, Task task) throws IOException, InterruptedException {
    DoubleStream.Builder micros = DoubleStream.builder();
    for (long startNs = System.nanoTime(), endNs = startNs + seconds * 1_000_000_000L;
        startNs < endNs;
        startNs = System.nanoTime()) {
      task.run();
      micros.add((double) (System.nanoTime() - startNs) / 1e3);
    }
    return micros.build().sorted().toArray();
  }

  static double percentile(double[] sorted, int percent) {
    return sorted[sorted.length * percent / 100];
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}
