package dev.odradek.compat.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.Log;
import dev.odradek.compat.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AdvertisedAddressTest extends OwnBrokerTest {
  private final Log log = closeLater(new Log());

  private List<String> hintsAfterAWhile() {
    clock.advance(Duration.ofSeconds(6));
    return log.linesWith("has not come");
  }

  @Test
  void clientsThatAreToldAnAddressAndNeverComeAreReportedOnce() {
    settings.put("advertised.listeners", "PLAINTEXT://kafka.invalid:9092");
    for (int attempt = 0; attempt < 3; attempt++) {
      Wire client = connect();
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
  void soAreThoseThatAreToldAnotherPortOfLocalhost() {
    settings.put("advertised.listeners", "PLAINTEXT://localhost:1");
    connect().metadata();

    assertThat(hintsAfterAWhile()).singleElement().asString().contains("localhost:1");
  }

  @Test
  void aClientThatWritesHasArrived() {
    settings.put("advertised.listeners", "PLAINTEXT://kafka.invalid:9092");
    connect().metadata();
    newTopic(1).append("a");

    assertThat(hintsAfterAWhile()).isEmpty();
  }

  @Test
  void aToolThatOnlyListsHasArrivedWithItsSecondConnection() {
    settings.put("advertised.listeners", "PLAINTEXT://kafka.invalid:9092");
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
    settings.putAll(Map.of("listeners", "PLAINTEXT://:0", "advertised.localhost.to", "127.0.0.1"));

    assertThat(connect().metadata().brokers().get(0).host()).isEqualTo("localhost");
  }
}
