package dev.odradek.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Measures how long a stock producer's writes wait when one of three brokers is killed or stopped.
 */
record FailoverStudy(BenchTarget target, ThreeBrokerCluster cluster, Admin admin) {
  private static final long WARM_UP_MS = 5000;
  private static final long MEASURE_AFTER_EXIT_MS = 1000;
  private static final int TIMEOUT_SECONDS = 300;

  static Map<Measure, Double> of(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    try (var cluster = new ThreeBrokerCluster(target, directory);
        Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.addresses()))) {
      return new FailoverStudy(target, cluster, admin).run();
    } catch (ExecutionException e) {
      throw new IOException("See broker.log under bench/target/work.", e);
    }
  }

  private Map<Measure, Double> run() throws IOException, InterruptedException, ExecutionException {
    Map<Measure, Double> results = new EnumMap<>(Measure.class);
    await(() -> admin.describeCluster().nodes().get().size() == 3);
    admin.createTopics(List.of(new NewTopic("few", 3, (short) 3))).all().get();
    results.put(Measure.KILL_LEADER, longestWaitMs("few", 3, false, Process::destroyForcibly));
    results.put(Measure.KILL_CONTROLLER, longestWaitMs("few", 3, true, Process::destroyForcibly));
    results.put(Measure.STOP_LEADER, longestWaitMs("few", 3, false, Process::destroy));
    admin.createTopics(List.of(new NewTopic("many", 3000, (short) 3))).all().get();
    results.put(Measure.KILL_MANY, longestWaitMs("many", 3000, true, Process::destroyForcibly));
    return results;
  }

  /**
   * Returns the longest round. A round writes a record to every partition and waits for all of
   * them, and the next follows at once.
   */
  private double longestWaitMs(
      String topic, int partitions, boolean isController, Consumer<Process> signal)
      throws IOException, InterruptedException, ExecutionException {
    await(() -> hasFullIsrsAndPreferredLeaders(topic));
    int controller =
        target == BenchTarget.ODRADEK
            ? admin.describeCluster().controller().get().id()
            : admin.describeMetadataQuorum().quorumInfo().get().leaderId();
    int victim = isController ? controller : controller % 3 + 1;
    long longestNs = 0;
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", cluster.addresses()),
            new StringSerializer(),
            new StringSerializer())) {
      for (long warmNs = 0; warmNs < MILLISECONDS.toNanos(WARM_UP_MS); ) {
        warmNs += Math.min(roundNs(producer, topic, partitions), SECONDS.toNanos(1));
      }
      signal.accept(cluster.broker(victim));
      for (long afterNs = 0; afterNs < MILLISECONDS.toNanos(MEASURE_AFTER_EXIT_MS); ) {
        boolean isGone = !cluster.broker(victim).isAlive();
        long roundNs = roundNs(producer, topic, partitions);
        longestNs = Math.max(longestNs, roundNs);
        afterNs += isGone ? roundNs : 0;
      }
    }
    cluster.restart(victim);
    await(() -> hasFullIsrsAndPreferredLeaders(topic));
    return (double) longestNs / 1e6;
  }

  private static long roundNs(KafkaProducer<String, String> producer, String topic, int partitions)
      throws InterruptedException, ExecutionException {
    long startNs = System.nanoTime();
    List<Future<RecordMetadata>> writes = new ArrayList<>();
    for (int partition = 0; partition < partitions; partition++) {
      writes.add(
          producer.send(
              new ProducerRecord<>(topic, partition, null, "x".repeat(RawProducer.RECORD_BYTES))));
    }
    for (Future<RecordMetadata> write : writes) {
      write.get();
    }
    return System.nanoTime() - startNs;
  }

  private boolean hasFullIsrsAndPreferredLeaders(String topic)
      throws InterruptedException, ExecutionException {
    admin.electLeaders(ElectionType.PREFERRED, null).partitions().get();
    return requireNonNull(admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic))
        .partitions()
        .stream()
        .allMatch(each -> each.isr().size() == 3 && each.replicas().get(0).equals(each.leader()));
  }

  private interface Condition {
    boolean holds() throws InterruptedException, ExecutionException;
  }

  private static void await(Condition condition) throws IOException, InterruptedException {
    ExecutionException failure = null;
    for (int attempt = 0; attempt < TIMEOUT_SECONDS; attempt++) {
      try {
        if (condition.holds()) {
          return;
        }
      } catch (ExecutionException e) {
        failure = e;
      }
      Thread.sleep(1000);
    }
    throw new IOException(
        "The cluster never settled. See broker.log under bench/target/work.", failure);
  }
}
