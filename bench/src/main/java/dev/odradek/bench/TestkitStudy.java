package dev.odradek.bench;

import dev.odradek.testkit.EmbeddedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/**
 * Compares the testkit with spring-kafka-test's embedded broker, each in a new JVM with its
 * defaults.
 */
public final class TestkitStudy {
  private static final String TOPIC = "orders";
  private static final long CYCLING_NS = 10_000_000_000L;

  private static final long SETTLE_MS = 3000;

  private record Started(String address, Runnable stop) {}

  private TestkitStudy() {}

  static Map<Measure, Double> of(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    String printed = Bench.run(BenchTarget.java(TestkitStudy.class.getName(), target.name()));
    return new EnumMap<>(
        Map.of(
            Measure.FIRST_IN_JVM, Bench.number("first (\\S+)", printed),
            Measure.CLIENTS_ALONE, clientsAloneMs(target, directory),
            Measure.WARM_IN_JVM, Bench.number("warm (\\S+)", printed)));
  }

  /** Returns what the first start would take if the broker cost nothing. */
  private static double clientsAloneMs(BenchTarget target, Path directory)
      throws IOException, InterruptedException {
    int port = Bench.freePort();
    try (BenchProcess broker =
        BenchProcess.launch(target.prepare(directory, port), directory, port)) {
      broker.awaitTopic("first");
      passOneRecord("localhost:" + port);
      Thread.sleep(SETTLE_MS);
      return Bench.number(
          "first (\\S+)",
          Bench.run(BenchTarget.java(TestkitStudy.class.getName(), "localhost:" + port)));
    }
  }

  /**
   * Runs in the new JVM. The argument is a {@link BenchTarget}'s name, or the address of a running
   * broker.
   */
  public static void main(String[] arguments) throws IOException {
    boolean isOdradek = arguments[0].equals(BenchTarget.ODRADEK.name());
    long startNs = System.nanoTime();
    if (arguments[0].contains(":")) {
      System.out.println("first " + (passOneRecord(arguments[0]) - startNs) / 1e6);
      return;
    }
    Started first = start(isOdradek);
    System.out.println("first " + (passOneRecord(first.address()) - startNs) / 1e6);
    first.stop().run();

    List<Double> cyclesMs = new ArrayList<>();
    for (long endNs = System.nanoTime() + CYCLING_NS; System.nanoTime() < endNs; ) {
      long cycleNs = System.nanoTime();
      start(isOdradek).stop().run();
      cyclesMs.add((System.nanoTime() - cycleNs) / 1e6);
    }
    System.out.println("warm " + Bench.median(cyclesMs.stream().mapToDouble(each -> each)));
  }

  private static Started start(boolean isOdradek) {
    if (isOdradek) {
      EmbeddedCluster cluster = EmbeddedCluster.builder().topic(TOPIC, 1).start();
      return new Started(cluster.bootstrapServers(), cluster::close);
    }
    var broker = new EmbeddedKafkaKraftBroker(1, 1, TOPIC);
    broker.afterPropertiesSet();
    return new Started(broker.getBrokersAsString(), broker::destroy);
  }

  /** Produces a record, and returns the {@code nanoTime} at which a group's member received it. */
  static long passOneRecord(String address) throws IOException {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers", address, "group.id", "billing", "auto.offset.reset", "earliest");
    try (var producer =
            new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
        var consumer =
            new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      producer.send(new ProducerRecord<>(TOPIC, "tea"));
      consumer.subscribe(List.of(TOPIC));
      if (consumer.poll(Duration.ofMinutes(1)).count() != 1) {
        throw new IOException("The record did not arrive");
      }
      return System.nanoTime();
    }
  }
}
