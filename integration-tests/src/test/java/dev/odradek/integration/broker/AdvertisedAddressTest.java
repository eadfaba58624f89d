package dev.odradek.integration.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.WireClient;
import dev.odradek.integration.LogCapture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Tests the warning that a broker logs when clients fetch metadata but never connect to its
 * advertised address.
 */
class AdvertisedAddressTest extends OwnBrokerTestBase {
  private final LogCapture log = closeLater(new LogCapture());

  private List<String> hintsAfterAWhile() {
    clock.advance(Duration.ofSeconds(6));
    return log.linesWith("has not come");
  }

  @Test
  void clientsThatNeverConnectToTheAdvertisedAddressAreReportedOnce() {
    config.put("advertised.listeners", "PLAINTEXT://kafka.invalid:9092");
    for (int attempt = 0; attempt < 3; attempt++) {
      WireClient client = connect();
      client.metadata();
      assertThat(hintsAfterAWhile())
          .singleElement()
          .asString()
          .contains(
              "'wire' from 127.0.0.1",
              "kafka.invalid:9092",
              "advertised.listeners",
              "KAFKA_ADVERTISED_LISTENERS");
    }
  }

  @Test
  void anAdvertisedLocalhostPortThatNobodyReachesIsReported() {
    config.put("advertised.listeners", "PLAINTEXT://localhost:1");
    connect().metadata();

    assertThat(hintsAfterAWhile()).singleElement().asString().contains("localhost:1");
  }

  @Test
  void aClientThatProducesIsNotReported() {
    config.put("advertised.listeners", "PLAINTEXT://kafka.invalid:9092");
    connect().metadata();
    newTopic(1).append("a");

    assertThat(hintsAfterAWhile()).isEmpty();
  }

  @Test
  void aClientThatOpensASecondConnectionIsNotReported() {
    config.put("advertised.listeners", "PLAINTEXT://kafka.invalid:9092");
    connect().metadata();
    connect().metadata();

    assertThat(hintsAfterAWhile()).isEmpty();
  }

  @Test
  void anAddressThatIsSureToWorkIsNeverSuspected() {
    connect().metadata();

    assertThat(hintsAfterAWhile()).isEmpty();
  }

  @Test
  void clientsBehindAPublishedPortAreToldLocalhost() {
    config.putAll(Map.of("listeners", "PLAINTEXT://:0", "advertised.localhost.to", "127.0.0.1"));

    assertThat(connect().metadata().brokers().get(0).host()).isEqualTo("localhost");
  }
}
