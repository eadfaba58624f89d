package dev.odradek.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.stream.DoubleStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.Stores;

/**
 * Times new Streams applications on the streams protocol. Each counts records by value, so it needs
 * two internal topics.
 */
final class StreamsWorkload {
  private static final String INPUT = "words";
  private static final int APPLICATIONS = 3;

  private StreamsWorkload() {}

  static void run(BenchSession session) throws IOException, InterruptedException {
    session.createTopic(INPUT, 3, 1);
    try (var producer =
        new KafkaProducer<>(
            session.clientConfig(Map.of()), new StringSerializer(), new StringSerializer())) {
      BenchSession.await(producer.send(new ProducerRecord<>(INPUT, "tea")));
    }
    timeFirstOutput(session); // This one loads the classes, and has the broker make its own topics.
    double[] timesMs = new double[APPLICATIONS];
    for (int i = 0; i < APPLICATIONS; i++) {
      timesMs[i] = timeFirstOutput(session);
    }
    session.report(Measure.STREAMS_FIRST_OUTPUT, Bench.median(DoubleStream.of(timesMs)));
  }

  private static double timeFirstOutput(BenchSession session)
      throws IOException, InterruptedException {
    String id = "counter-" + UUID.randomUUID();
    session.createTopic(id, 1, 1);
    var builder = new StreamsBuilder();
    builder.stream(INPUT, Consumed.with(Serdes.String(), Serdes.String()))
        .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
        .count(
            Materialized.<String, Long>as(Stores.inMemoryKeyValueStore("counts"))
                .withKeySerde(Serdes.String())
                .withCachingDisabled())
        .toStream()
        .to(id, Produced.with(Serdes.String(), Serdes.Long()));
    var config =
        new StreamsConfig(
            session.clientConfig(
                Map.of(
                    "application.id",
                    id,
                    "group.protocol",
                    "streams",
                    "state.dir",
                    Bench.WORK_DIR.resolve("streams").toString())));
    try (var output =
            new KafkaConsumer<>(
                session.clientConfig(Map.of("auto.offset.reset", "earliest")),
                new StringDeserializer(),
                new LongDeserializer());
        var application = new KafkaStreams(builder.build(), config)) {
      output.assign(BenchSession.partitionsOf(id, 1));
      output.position(new TopicPartition(id, 0));
      session.awaitIdle();
      return 1e3
          * session
              .time(
                  () -> {
                    application.start();
                    Bench.expect(1, output.poll(Duration.ofMinutes(1)).count(), "counts");
                  })
              .seconds();
    }
  }
}
