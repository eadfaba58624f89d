package dev.odradek.integration.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.integration.HttpApiClient;
import dev.odradek.server.broker.ServerProcess;
import dev.odradek.server.lab.control.TestControlServer;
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
import org.junit.jupiter.api.io.TempDir;

/** The base of tests with three brokers that have test controls, and a browser on their console. */
abstract class BrowserTestBase extends BrokerTestBase {
  @TempDir Path dir;
  HttpApiClient web;
  Browser browser;
  private ServerProcess serverProcess;

  @BeforeEach
  void start() {
    serverProcess =
        closeLater(
            TestControlServer.open(
                Map.of(
                    "log.dirs",
                    dir.toString(),
                    "listeners",
                    "PLAINTEXT://localhost:0",
                    "http.listener",
                    "localhost:0"),
                3));
    web = new HttpApiClient(serverProcess.consoleUri().orElseThrow());
    browser = closeLater(new Browser(serverProcess.consoleUri().orElseThrow()));
  }

  @AfterEach
  void noScriptHasFailedOrBeenBlocked() {
    assertThat(browser.consoleErrors()).isEmpty();
  }

  @Override
  protected String address() {
    return "localhost:" + serverProcess.brokers().get(0).port();
  }

  KafkaProducer<String, String> producer(Map<String, Object> more) {
    Map<String, Object> config = new HashMap<>(more);
    config.put("bootstrap.servers", address());
    return closeLater(new KafkaProducer<>(config, new StringSerializer(), new StringSerializer()));
  }

  /**
   * Returns a consumer that has joined its group. It polls one record at a time, and does not
   * commit automatically.
   */
  KafkaConsumer<String, String> member(String groupId, String clientId, String topicName) {
    Map<String, Object> config =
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
        closeLater(new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer()));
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
