package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.net.ConnectException;
import java.net.Socket;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.springframework.kafka.test.core.BrokerAddress;

class GlobalBrokerTest {
  private static final String ENABLED = "spring.kafka.global.embedded.enabled";
  private static final String SERVERS = "global.brokers";

  static class Launched {
    @Test
    void seesTheTopics() throws Exception {
      try (Admin admin =
          Admin.create(Map.<String, Object>of("bootstrap.servers", System.getProperty(SERVERS)))) {
        assertThat(admin.listTopics().names().get()).containsOnly("a", "b");
      }
    }
  }

  @AfterEach
  void clearProperties() {
    System.clearProperty(ENABLED);
    System.clearProperty(SERVERS);
  }

  @Test
  void springsPropertyStartsOdradekForTheLengthOfThePlan() {
    System.setProperty(ENABLED, "true");

    assertThat(passedTests(Map.of())).isEqualTo(1);

    assertThat(System.getProperty(ENABLED)).isEqualTo("true");
    var address = BrokerAddress.fromAddress(System.getProperty(SERVERS));
    assertThatThrownBy(() -> new Socket(address.getHost(), address.getPort()).close())
        .isInstanceOf(ConnectException.class);
  }

  @Test
  void aLaunchersOwnParameterHasTheLastWord() {
    System.setProperty(ENABLED, "true");
    assertThat(passedTests(Map.of(ENABLED, "false"))).isZero();

    System.clearProperty(ENABLED);
    assertThat(passedTests(Map.of(ENABLED, "odradek"))).isEqualTo(1);
  }

  private static long passedTests(Map<String, String> parameters) {
    var summary = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(Launched.class))
                .configurationParameter("spring.kafka.embedded.topics", "a, b ")
                .configurationParameter("spring.embedded.kafka.brokers.property", SERVERS)
                .configurationParameters(parameters)
                .build(),
            summary);
    return summary.getSummary().getTestsSucceededCount();
  }
}
