package dev.odradek.compat.application;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ResourceConfigs;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.SharedBrokerTestBase;
import dev.odradek.compat.WireTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.StreamsGroupDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.HostInfo;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs an exactly-once word count with {@code group.protocol=streams}. */
class StreamsProtocolClientTest extends SharedBrokerTestBase {
  private static final String STORE = "counts";
  private static final List<String> WORDS = List.of("a", "b", "c", "d", "e", "f", "g", "h");

  private final Map<String, List<Long>> counts = new HashMap<>();
  private Admin admin;
  private KafkaProducer<String, String> writer;
  private KafkaConsumer<String, String> reader;
  @TempDir Path state;

  @BeforeEach
  void createTopics() throws Exception {
    Map<String, Object> config =
        SecuredMode.clientConfig(
            Map.of(
                "bootstrap.servers",
                address(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest"));
    admin = closeLater(Admin.create(config));
    newTopic(2);
    WireTopic.create(connect(), topic + "-out", 1);
    writer =
        closeLater(new KafkaProducer<>(config, new StringSerializer(), new StringSerializer()));
    reader =
        closeLater(new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer()));
    reader.assign(List.of(new TopicPartition(topic + "-out", 0)));
  }

  /** Starts an instance. Its port only names it, as nothing listens there. */
  private KafkaStreams start(int port) {
    var topology = new StreamsBuilder();
    topology.<String, String>stream(topic)
        .flatMapValues(line -> List.of(line.split(" ")))
        .groupBy((key, word) -> word)
        .count(
            Materialized.<String, Long>as(Stores.inMemoryKeyValueStore(STORE))
                .withCachingDisabled())
        .toStream()
        .mapValues(count -> count.toString())
        .to(topic + "-out");
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            address(),
            "application.id",
            group,
            "group.protocol",
            "streams",
            "processing.guarantee",
            "exactly_once_v2",
            "application.server",
            "localhost:" + port,
            "state.dir",
            state.resolve("instance-" + port).toString(),
            "default.key.serde",
            Serdes.StringSerde.class,
            "default.value.serde",
            Serdes.StringSerde.class);
    var streams =
        closeLater(
            new KafkaStreams(
                topology.build(), new StreamsConfig(SecuredMode.clientConfig(config))));
    streams.start();
    return streams;
  }

  /** Writes every word once more, and asserts that its counts have come as 1, 2, 3 and so on. */
  private void countTo(long count) throws Exception {
    writer
        .send(new ProducerRecord<>(topic, (int) count % 2, "line", String.join(" ", WORDS)))
        .get();
    eventually()
        .until(
            () -> {
              reader
                  .poll(Duration.ofMillis(50))
                  .forEach(
                      record ->
                          counts
                              .computeIfAbsent(record.key(), word -> new ArrayList<>())
                              .add(Long.valueOf(record.value())));
              return WORDS.stream()
                  .allMatch(word -> counts.getOrDefault(word, List.of()).size() >= count);
            });
    assertThat(counts.values()).containsOnly(LongStream.rangeClosed(1, count).boxed().toList());
  }

  private StreamsGroupDescription describe() throws Exception {
    return admin.describeStreamsGroups(List.of(group)).all().get().get(group);
  }

  private static Long query(KafkaStreams instance, String word, int partition) {
    return instance
        .store(
            StoreQueryParameters.fromNameAndType(
                    STORE, QueryableStoreTypes.<String, Long>keyValueStore())
                .withPartition(partition)
                .enableStaleStores())
        .get(word);
  }

  @Test
  void anApplicationGetsItsInternalTopicsAndCountsExactlyOnce() throws Exception {
    start(1);

    countTo(1);
    countTo(2);

    assertThat(describe().subtopologies()).hasSize(2);
    assertThat(admin.listTopics().names().get())
        .contains(group + "-counts-changelog", group + "-counts-repartition");
  }

  @Test
  @Tag("slow")
  void twoInstancesKeepStandbysAnswerQueriesAndTakeOverFromEachOther() throws Exception {
    new ResourceConfigs(admin, new ConfigResource(ConfigResource.Type.GROUP, group))
        .set("streams.num.standby.replicas=1")
        .awaitValue("streams.num.standby.replicas", "1");
    KafkaStreams first = start(1);
    countTo(1);
    KafkaStreams second = start(2);
    eventually()
        .until(
            this::describe,
            found -> found.members().size() == 2 && found.groupState() == GroupState.STABLE);

    countTo(2);

    Set<HostInfo> activeHosts = new HashSet<>();
    for (String word : WORDS) {
      eventually()
          .ignoreExceptionsInstanceOf(InvalidStateStoreException.class)
          .untilAsserted(
              () -> {
                KeyQueryMetadata where =
                    first.queryMetadataForKey(STORE, word, new StringSerializer());
                assertThat(where)
                    .isEqualTo(second.queryMetadataForKey(STORE, word, new StringSerializer()));
                assertThat(where.standbyHosts()).hasSize(1).doesNotContain(where.activeHost());
                assertThat(query(first, word, where.partition())).isEqualTo(2);
                assertThat(query(second, word, where.partition())).isEqualTo(2);
                activeHosts.add(where.activeHost());
              });
    }
    assertThat(activeHosts).hasSize(2);

    first.close();

    countTo(3);
    assertThat(describe().members()).hasSize(1);
  }
}
