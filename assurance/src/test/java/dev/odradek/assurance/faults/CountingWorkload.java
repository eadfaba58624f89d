package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.Stores;

/**
 * An exactly-once Streams application in a streams group. It counts some of the records of a {@link
 * SequenceWorkload} by their last digit, for which it needs a repartition topic and a changelog. A
 * lost or repeated record shows as a wrong total, or as counts that do not rise by one.
 */
final class CountingWorkload implements AutoCloseable {
  private static final String APPLICATION = "counter";
  private static final String OUTPUT = "counts";
  private static final int COUNT_ONE_IN = 7;

  private final Admin admin;
  private final KafkaStreams streams;
  private final KafkaConsumer<String, Long> reader;
  private final Map<String, Long> counts = new TreeMap<>();

  /** Starts the application, whose input topic has to exist. */
  CountingWorkload(String addresses, int replicas, Path stateDir) throws Exception {
    admin = Admin.create(Map.of("bootstrap.servers", addresses));
    admin.createTopics(List.of(new NewTopic(OUTPUT, 1, (short) replicas))).all().get();
    reader =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers", addresses,
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest"),
            new StringDeserializer(),
            new LongDeserializer());
    reader.assign(List.of(new TopicPartition(OUTPUT, 0)));
    var topology = new StreamsBuilder();
    topology.stream(SequenceWorkload.TOPIC, Consumed.with(Serdes.String(), Serdes.String()))
        .mapValues(value -> Long.valueOf(value.substring(0, value.indexOf(' '))))
        .filter((key, number) -> number % COUNT_ONE_IN == 0)
        .groupBy((key, number) -> keyOf(number), Grouped.with(Serdes.String(), Serdes.Long()))
        .count(
            Materialized.<String, Long>as(Stores.inMemoryKeyValueStore("totals"))
                .withKeySerde(Serdes.String())
                .withValueSerde(Serdes.Long()))
        .toStream()
        .to(OUTPUT, Produced.with(Serdes.String(), Serdes.Long()));
    streams =
        new KafkaStreams(
            topology.build(),
            new StreamsConfig(
                Map.of(
                    "bootstrap.servers",
                    addresses,
                    "application.id",
                    APPLICATION,
                    "group.protocol",
                    "streams",
                    "processing.guarantee",
                    "exactly_once_v2",
                    "commit.interval.ms",
                    500,
                    "num.stream.threads",
                    2,
                    "replication.factor",
                    replicas,
                    "state.dir",
                    stateDir.toString(),
                    "statestore.cache.max.bytes",
                    0))); // Without a cache, every count is emitted.
    streams.start();
  }

  private static String keyOf(long number) {
    return String.valueOf(number % 10);
  }

  /** Reads and checks further counts, and returns how many there were. */
  private int read() {
    assertThat(streams.state().isRunningOrRebalancing())
        .as("Streams is %s", streams.state())
        .isTrue();
    var records = reader.poll(Duration.ofMillis(100));
    records.forEach(
        record ->
            assertThat(record.value())
                .as("the next count of %s", record.key())
                .isEqualTo(counts.merge(record.key(), 1L, Long::sum)));
    return records.count();
  }

  /** Waits for a count that was not there before the call. */
  void assertProgress() {
    BrokerTestBase.eventually().until(() -> read() == 0);
    BrokerTestBase.eventually().alias("a further count").until(() -> read() > 0);
  }

  /** Checks the totals, once this many records have been written to each partition. */
  void finish(long perPartition) throws Exception {
    Map<String, Long> expected = new TreeMap<>();
    for (long number = 0; number < perPartition; number += COUNT_ONE_IN) {
      expected.merge(keyOf(number), (long) SequenceWorkload.PARTITIONS, Long::sum);
    }
    long total = sum(expected);
    BrokerTestBase.eventually()
        .alias("the last count")
        .until(() -> read() == 0 && sum(counts) >= total);
    assertThat(counts).isEqualTo(expected);
    assertThat(admin.listGroups().all().get())
        .filteredOn(group -> group.groupId().equals(APPLICATION))
        .extracting(group -> group.type().orElseThrow())
        .containsExactly(GroupType.STREAMS);
    System.out.printf("Streams counted %,d records%n", total);
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public void close() {
    streams.close(Duration.ofSeconds(30));
    reader.close();
    admin.close(Duration.ZERO);
  }
}
