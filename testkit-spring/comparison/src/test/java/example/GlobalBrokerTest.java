package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GlobalBrokerTest {
  @Test
  void theGlobalBrokerFollowsItsProperties() {
    var brokers = new Brokers(System.getProperty("global.brokers"));

    assertThat(brokers.ids()).containsExactly(0);
    assertThat(brokers.replicas("global-b")).containsExactly(1, 1, 1);
    assertThat(brokers.config("message.max.bytes")).isEqualTo("4000");
  }

  @Test
  void apacheKafkaRunsOnlyWithoutTheAdapter() {
    boolean hasApacheThread =
        Thread.getAllStackTraces().keySet().stream()
            .anyMatch(thread -> thread.getName().startsWith("data-plane-kafka-"));

    assertThat(hasApacheThread).isEqualTo(System.getProperty("broker", "spring").equals("spring"));
  }
}
