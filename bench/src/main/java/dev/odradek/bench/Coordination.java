package dev.odradek.bench;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The coordinators' work: transactions one after another, and a large group that starts all at
 * once.
 */
final class Coordination {
  private static final long WARM_UP_NS = 20_000_000_000L;
  private static final long TIMED_NS = 10_000_000_000L;
  private static final int PARTITIONS = 5000;
  private static final int MEMBERS = 500;

  private Coordination() {}

  static Map<Measure, Double> of(Contender contender, Path folder)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (Running broker = Running.launch(contender.prepare(folder, port), folder, port)) {
      broker.awaitTopic("payments");
      Map<Measure, Double> results = new EnumMap<>(Measure.class);
      results.put(Measure.TRANSACTIONS, transactionsPerSecond(port));
      createWideTopic(port);
      try (var crowd = new Crowd(port, "wide", MEMBERS)) {
        long startNs = System.nanoTime();
        crowd.settle(PARTITIONS);
        results.put(Measure.GROUP_SETTLES, (System.nanoTime() - startNs) / 1e6);
      }
      return results;
    }
  }

  private static double transactionsPerSecond(int port) {
    try (var producer =
        new KafkaProducer<>(
            Map.<String, Object>of(
                "bootstrap.servers", "localhost:" + port, "transactional.id", "bench"),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      producer.initTransactions();
      commitFor(WARM_UP_NS, producer);
      return 1e9 * commitFor(TIMED_NS, producer) / TIMED_NS;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private static int commitFor(long lengthNs, KafkaProducer<byte[], byte[]> producer) {
    int commits = 0;
    for (long startNs = System.nanoTime(); System.nanoTime() - startNs < lengthNs; commits++) {
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("payments", new byte[RawProducer.RECORD_BYTES]));
      producer.commitTransaction();
    }
    return commits;
  }

  /** Returns once every partition is served, and the group's coordinator is ready. */
  private static void createWideTopic(int port) throws IOException, InterruptedException {
    try (Admin admin =
        Admin.create(
            Map.of("bootstrap.servers", "localhost:" + port, "default.api.timeout.ms", "300000"))) {
      admin.listConsumerGroupOffsets(Crowd.GROUP).all().get();
      admin.createTopics(List.of(new NewTopic("wide", PARTITIONS, (short) 1))).all().get();
      // Kafka answers before its broker has heard of the topic.
      while (!admin.listTopics().names().get().contains("wide")) {
        Thread.sleep(100);
      }
      admin
          .listOffsets(
              IntStream.range(0, PARTITIONS)
                  .boxed()
                  .collect(
                      toMap(
                          index -> new org.apache.kafka.common.TopicPartition("wide", index),
                          index -> OffsetSpec.latest())))
          .all()
          .get();
    } catch (ExecutionException e) {
      throw new IOException(e);
    }
    Bench.sync();
  }
}
