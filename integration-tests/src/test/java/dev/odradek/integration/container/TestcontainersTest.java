package dev.odradek.integration.container;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.integration.OneShotClients;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.testcontainers.kafka.ConfluentKafkaContainer;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.utility.DockerImageName;

class TestcontainersTest {
  private static DockerImageName inPlaceOf(String image) {
    return DockerImageName.parse(Docker.image() + ":latest").asCompatibleSubstituteFor(image);
  }

  private static void passOneRecord(String bootstrapServers) {
    OneShotClients.send(bootstrapServers, "orders", "tea");
    assertThat(OneShotClients.read(bootstrapServers, "orders", 1)).containsExactly("tea");
  }

  @Test
  void apachesClassRunsTheImage() {
    try (var kafka = new KafkaContainer(inPlaceOf("apache/kafka"))) {
      kafka.start();
      passOneRecord(kafka.getBootstrapServers());
      assertThat(kafka.getLogs()).doesNotContain("WARN", "ERROR");
    }
  }

  @Test
  void confluentsClassRunsTheImage() {
    try (var kafka = new ConfluentKafkaContainer(inPlaceOf("confluentinc/cp-kafka"))) {
      kafka.start();
      passOneRecord(kafka.getBootstrapServers());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @SuppressWarnings("deprecation") // Many suites still use it.
  void theDeprecatedClassRunsTheImageWithZooKeeperOrWithout(boolean isKraft) {
    try (var kafka =
        new org.testcontainers.containers.KafkaContainer(inPlaceOf("confluentinc/cp-kafka"))) {
      (isKraft ? kafka.withKraft() : kafka).start();
      passOneRecord(kafka.getBootstrapServers());
    }
  }
}
