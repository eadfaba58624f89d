package dev.odradek.compat.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.SecuredMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;

/**
 * A Kafka Streams application that counts words in one-minute windows, exactly once, with a
 * producer for its input and a consumer for its output.
 */
public final class WordCounter implements AutoCloseable {
  private final String addresses;
  private final String input;
  private final int replicas;
  private final long firstMinuteMs = System.currentTimeMillis() / 60_000 * 60_000;
  private final KafkaProducer<String, String> writer;
  private final KafkaConsumer<String, String> reader;
  private final Map<String, List<Integer>> counts = new HashMap<>();
  private final AtomicLong restored = new AtomicLong();
  private KafkaStreams streams;

  /** Creates the input and output topics, with two partitions each. */
  public WordCounter(String addresses, String input, int replicas) throws Exception {
    this.addresses = addresses;
    this.input = input;
    this.replicas = replicas;
    Map<String, Object> config =
        SecuredMode.clientConfig(
            Map.of(
                "bootstrap.servers",
                addresses,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest"));
    try (Admin admin = Admin.create(config)) {
      admin
          .createTopics(
              Stream.of(input, output())
                  .map(name -> new NewTopic(name, 2, (short) replicas))
                  .toList())
          .all()
          .get();
    }
    writer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    reader = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    reader.assign(List.of(new TopicPartition(output(), 0), new TopicPartition(output(), 1)));
  }

  private String output() {
    return input + "-counts";
  }

  public void start(Path stateDir) {
    var topology = new StreamsBuilder();
    topology.<String, String>stream(input)
        .flatMapValues(line -> List.of(line.split(" ")))
        .groupBy((key, word) -> word)
        .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofHours(1)))
        .count()
        .toStream(
            (window, count) ->
                window.key() + "@" + (window.window().start() - firstMinuteMs) / 60_000)
        .mapValues(count -> count.toString())
        .to(output(), Produced.with(Serdes.String(), Serdes.String()));
    streams =
        new KafkaStreams(
            topology.build(),
            new StreamsConfig(
                SecuredMode.clientConfig(
                    Map.of(
                        "bootstrap.servers",
                        addresses,
                        "application.id",
                        input + "-app",
                        "replication.factor",
                        replicas,
                        "processing.guarantee",
                        "exactly_once_v2",
                        "state.dir",
                        stateDir.toString(),
                        "default.key.serde",
                        Serdes.StringSerde.class,
                        "default.value.serde",
                        Serdes.StringSerde.class,
                        "statestore.cache.max.bytes",
                        0, // Without a cache, every count is emitted.
                        "consumer.group.instance.id",
                        "only"))));
    streams.setGlobalStateRestoreListener(
        new StateRestoreListener() {
          @Override
          public void onRestoreStart(
              TopicPartition partition, String store, long from, long until) {}

          @Override
          public void onBatchRestored(
              TopicPartition partition, String store, long offset, long records) {
            restored.addAndGet(records);
          }

          @Override
          public void onRestoreEnd(TopicPartition partition, String store, long records) {}
        });
    streams.start();
  }

  public void stop() {
    if (streams != null) {
      assertThat(streams.close(Duration.ofMinutes(1))).as("Streams has closed").isTrue();
    }
  }

  public long restoredRecords() {
    return restored.get();
  }

  public void write(int minute, String line) throws Exception {
    writer
        .send(new ProducerRecord<>(input, null, firstMinuteMs + minute * 60_000L, line, line))
        .get();
  }

  /**
   * Waits for a count of the key {@code word@minute}, and asserts that the counts came as 1, 2, 3
   * and so on, each once.
   */
  public void awaitCount(String key, int count) {
    BrokerTestBase.eventually()
        .until(
            () -> {
              reader
                  .poll(Duration.ofMillis(50))
                  .forEach(
                      record ->
                          counts
                              .computeIfAbsent(record.key(), word -> new ArrayList<>())
                              .add(Integer.valueOf(record.value())));
              return counts.getOrDefault(key, List.of()).size() >= count;
            });
    assertThat(counts.get(key)).isEqualTo(IntStream.rangeClosed(1, count).boxed().toList());
  }

  @Override
  public void close() {
    stop();
    writer.close();
    reader.close();
  }
}
