package dev.odradek.compat.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTest;
import dev.odradek.compat.Web;
import dev.odradek.server.Station;
import dev.odradek.server.control.Cockpit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers with test controls, and a browser on their console. */
@Tag("own-broker")
abstract class BrowserTest extends BrokerTest {
  @TempDir Path folder;
  Web web;
  Browser browser;
  private Station station;

  @BeforeEach
  void start() {
    station =
        closeLater(
            Cockpit.open(
                Map.of(
                    "log.dirs",
                    folder.toString(),
                    "listeners",
                    "PLAINTEXT://localhost:0",
                    "http.listener",
                    "localhost:0"),
                3));
    web = new Web(station.link().orElseThrow());
    browser = closeLater(new Browser(station.link().orElseThrow()));
  }

  @AfterEach
  void noScriptHasFailedOrBeenBlocked() {
    assertThat(browser.complaints()).isEmpty();
  }

  @Override
  protected String address() {
    return "localhost:" + station.brokers().get(0).port();
  }

  KafkaProducer<String, String> producer(Map<String, Object> more) {
    Map<String, Object> settings = new HashMap<>(more);
    settings.put("bootstrap.servers", address());
    return closeLater(
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer()));
  }

  /** It has its partitions, takes one record at a time, and commits only when told to. */
  KafkaConsumer<String, String> member(String groupId, String clientId, String topicName) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            address(),
            "group.id",
            groupId,
            "client.id",
            clientId,
            "auto.offset.reset",
            "earliest",
            "enable.auto.commit",
            false,
            "max.poll.records",
            1);
    var consumer =
        closeLater(
            new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer()));
    consumer.subscribe(List.of(topicName));
    take(consumer, 1);
    return consumer;
  }

  static void take(KafkaConsumer<String, String> consumer, int records) {
    for (int taken = 0; taken < records; taken++) {
      assertThat(consumer.poll(Duration.ofSeconds(30))).hasSize(1);
    }
    consumer.commitSync();
  }
}
