package dev.odradek.bench;

import dev.odradek.testkit.EmbeddedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Times the testkit's reset, in a new JVM with its defaults. The cluster has 10 topics of 3
 * partitions, each with 10 seeds. Between two resets, an open producer writes to every topic and an
 * open consumer commits.
 */
public final class ResetStudy {
  private static final List<String> TOPICS =
      IntStream.range(0, 10).mapToObj(i -> "topic-" + i).toList();
  private static final int PARTITIONS = 3;
  private static final int SEEDS_PER_TOPIC = 10;
  private static final int FIRST_RESETS = 10;
  private static final int LATER_RESETS = 200;

  private ResetStudy() {}

  static List<Map<Measure, Double>> of(Path directory) throws IOException, InterruptedException {
    Path seeds =
        Files.write(
            directory.resolve("seeds.jsonl"),
            TOPICS.stream()
                .flatMap(
                    topic ->
                        IntStream.range(0, SEEDS_PER_TOPIC)
                            .mapToObj(
                                i ->
                                    "{\"topic\": \"%s\", \"key\": \"%d\", \"value\": {\"tea\": 2}}"
                                        .formatted(topic, i)))
                .toList());
    List<Map<Measure, Double>> columns = new ArrayList<>();
    for (String brokers : List.of("3", "1")) {
      String printed =
          Bench.run(BenchTarget.java(ResetStudy.class.getName(), brokers, seeds.toString()));
      columns.add(
          new EnumMap<>(
              Map.of(
                  Measure.FIRST_RESETS,
                  Bench.number("first (\\S+)", printed),
                  Measure.LATER_RESETS,
                  Bench.number("later (\\S+)", printed))));
    }
    return columns;
  }

  /** Runs in the new JVM. The arguments are the number of brokers and the seed file. */
  public static void main(String[] arguments) throws IOException {
    EmbeddedCluster.Builder builder =
        EmbeddedCluster.builder()
            .brokers(Integer.parseInt(arguments[0]))
            .seed(Path.of(arguments[1]));
    TOPICS.forEach(topic -> builder.topic(topic, PARTITIONS));
    double[] resetsMs = new double[FIRST_RESETS + LATER_RESETS];
    try (EmbeddedCluster cluster = builder.start()) {
      Map<String, Object> config = cluster.clientSettings();
      config.putAll(Map.of("group.id", "billing", "retry.backoff.ms", 5));
      try (var producer =
              new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
          var consumer =
              new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
        for (int i = 0; i < resetsMs.length; i++) {
          TOPICS.forEach(topic -> producer.send(new ProducerRecord<>(topic, "tea")));
          producer.flush();
          consumer.commitSync(
              Map.of(new TopicPartition(TOPICS.get(0), 0), new OffsetAndMetadata(1)));
          long startNs = System.nanoTime();
          cluster.reset();
          resetsMs[i] = (System.nanoTime() - startNs) / 1e6;
          Bench.expect(
              SEEDS_PER_TOPIC,
              cluster.records(TOPICS.get(i % TOPICS.size())).size(),
              "records after a reset");
        }
      }
    }
    System.out.println("first " + Bench.median(Arrays.stream(resetsMs, 0, FIRST_RESETS)));
    System.out.println(
        "later " + Bench.median(Arrays.stream(resetsMs, FIRST_RESETS, resetsMs.length)));
  }
}
