package dev.odradek.integration.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.testkit.EmbeddedCluster;
import dev.odradek.testkit.RequestRule;
import dev.odradek.testkit.TopicRecord;
import dev.odradek.testkit.engine.EmbeddedClusterBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The testkit's waits, rules, reset and chaos, with an application that has {@code
 * group.protocol=streams}.
 */
class StreamsApplicationTest extends BrokerTestBase {
  @TempDir Path state;
  private EmbeddedCluster kafka;
  private KafkaProducer<String, String> producer;

  @Override
  protected String address() {
    return kafka.bootstrapServers();
  }

  private void startCluster(int brokers) {
    kafka =
        closeLater(
            new EmbeddedClusterBuilder()
                .brokers(brokers)
                .topic("orders", 1)
                .topic("copies", 1)
                .setting("group.streams.min.heartbeat.interval.ms", "100")
                .setting("group.streams.heartbeat.interval.ms", "100")
                .start());
    producer =
        closeLater(
            new KafkaProducer<>(
                kafka.clientSettings(), new StringSerializer(), new StringSerializer()));
  }

  private KafkaStreams startCopying(String guarantee) {
    var topology = new StreamsBuilder();
    topology.stream("orders").to("copies");
    Map<String, Object> config = kafka.clientSettings();
    config.putAll(
        Map.of(
            "application.id",
            "copier",
            "group.protocol",
            "streams",
            "processing.guarantee",
            guarantee,
            "commit.interval.ms",
            "50",
            "fetch.max.wait.ms",
            "50",
            "state.dir",
            state.toString(),
            "default.key.serde",
            Serdes.StringSerde.class,
            "default.value.serde",
            Serdes.StringSerde.class));
    var streams = closeLater(new KafkaStreams(topology.build(), new StreamsConfig(config)));
    streams.start();
    return streams;
  }

  private List<String> copies() {
    return kafka.records("copies").stream().map(TopicRecord::valueText).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void anApplicationIsAwaitedAndReportedAndCarriesOnAfterAReset(int brokers) throws Exception {
    startCluster(brokers);
    RequestRule rule =
        kafka
            .requests("StreamsGroupHeartbeat")
            .forGroup("copier")
            .times(1)
            .failWith("COORDINATOR_LOAD_IN_PROGRESS");
    KafkaStreams streams = startCopying("at_least_once");

    for (String value : List.of("tea", "milk")) {
      producer.send(new ProducerRecord<>("orders", value)).get();
      kafka.awaitStable("copier", 1);
      kafka.awaitCaughtUp("copier", "orders");
      assertThat(kafka.awaitRecords("copies", 1))
          .extracting(TopicRecord::valueText)
          .containsExactly(value);
      assertThat(kafka.describe())
          .contains(
              "'copier': Stable, 1 members, a streams group\n    orders-0: committed 1, lag 0");
      kafka.reset();
    }
    streams.close();
    kafka.reset();

    assertThat(rule.hits()).isEqualTo(1);
    assertThat(kafka.describe()).contains("Groups\n  none");
  }

  @Test
  @Tag("slow")
  void underChaosAnExactlyOnceApplicationCopiesEachRecordOnce() throws Exception {
    startCluster(3);
    startCopying("exactly_once_v2");
    kafka.awaitStable("copier", 1);
    List<String> sent = new ArrayList<>();

    kafka.startChaos(Long.getLong("seed", 3));
    while (!kafka.describe().contains("  25. ")) {
      sent.add("tea " + sent.size());
      producer.send(new ProducerRecord<>("orders", sent.get(sent.size() - 1))).get();
    }
    kafka.stopChaos();

    kafka.awaitRecords("copies", sent.size(), Duration.ofSeconds(60));
    assertThat(copies()).isEqualTo(sent);
  }
}
