package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ConnectException;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.test.EmbeddedKafkaZKBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.kafka.test.core.BrokerAddress;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.test.util.TestSocketUtils;

/** Runs only on 3.x. */
@DirtiesContext
@SpringJUnitConfig
@EmbeddedKafka(
    kraft = false,
    controlledShutdown = true,
    brokerProperties = "listeners=PLAINTEXT://127.0.0.1:${free.port}",
    zookeeperPort = 0,
    zkConnectionTimeout = 20_000,
    zkSessionTimeout = 20_000)
class ZooKeeperTest {
  static {
    System.setProperty("free.port", String.valueOf(TestSocketUtils.findAvailableTcpPort()));
  }

  @Configuration
  static class Empty {}

  @Test
  void aBrokerIsBouncedByItsAddress(@Autowired EmbeddedKafkaZKBroker broker) {
    BrokerAddress address = broker.getBrokerAddresses()[0];
    assertThat(broker.getBrokersAsString())
        .isEqualTo("127.0.0.1:" + System.getProperty("free.port"));
    assertThat(new Brokers(address.toString()).ids()).containsExactly(0);

    broker.bounce(address);
    assertThatThrownBy(() -> new Socket(address.getHost(), address.getPort()).close())
        .isInstanceOf(ConnectException.class);
  }
}
