package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.odradek.testkit.EmbeddedBroker;
import dev.odradek.testkit.spring.OdradekKafkaBroker;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConstructedBrokerTest {
  private OdradekKafkaBroker broker = new OdradekKafkaBroker(1, 1, "orders");

  @AfterEach
  void stop() {
    broker.destroy();
  }

  @Test
  void mistakesHaveSpringsExceptionTypes() {
    assertThatIllegalArgumentException().isThrownBy(broker::getBrokersAsString);
    assertThatIllegalArgumentException().isThrownBy(() -> broker.addTopics("early"));
    assertThatIllegalArgumentException().isThrownBy(() -> broker.kafkaPorts(0, 0));
    assertThatIllegalStateException()
        .isThrownBy(broker.brokerProperty("num.partitions", 0)::afterPropertiesSet)
        .withMessageContaining("num.partitions");
  }

  @Test
  void configsThatSpringsBrokerIgnoresAreIgnored(@TempDir Path logDir) {
    broker
        .brokerProperties(
            Map.of(
                "auto.create.topics.enabled",
                "false",
                "log.dir",
                logDir.toString(),
                "port",
                "1",
                "transaction.state.log.replication.factor",
                "3",
                "controller.quorum.voters",
                "0@localhost:1"))
        .afterPropertiesSet();

    assertThat(logDir).isEmptyDirectory();
    assertThat(broker.getBrokersAsString()).doesNotEndWith(":1");
  }

  @Test
  void aFixedPortIsUsedUnlessItIsTaken() throws Exception {
    int port;
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = taken.getLocalPort();
      broker.kafkaPorts(port).afterPropertiesSet();
      assertThat(broker.getBrokersAsString()).isNotEqualTo("localhost:" + port);
      broker.destroy();
    }

    broker.afterPropertiesSet();

    assertThat(broker.getBrokersAsString()).isEqualTo("localhost:" + port);
  }

  @Test
  void theClientsListenerIsCalledExternal() throws Exception {
    String login =
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=a password=b";
    broker
        .brokerProperties(
            Map.of(
                "listener.security.protocol.map", "EXTERNAL:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "sasl.mechanism.inter.broker.protocol", "PLAIN",
                "listener.name.external.plain.sasl.jaas.config", login + " user_a=b;"))
        .afterPropertiesSet();

    try (Admin admin =
        Admin.create(
            Map.<String, Object>of(
                "bootstrap.servers",
                broker.getBrokersAsString(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                login + ";"))) {
      assertThat(admin.listTopics().names().get()).containsExactly("orders");
    }
  }

  @Test
  void topicsHaveAReplicaOnEachOfFourBrokers() throws Exception {
    broker = new OdradekKafkaBroker(4, 1, "orders");
    broker.afterPropertiesSet();

    var topics =
        broker.doWithAdminFunction(
            admin ->
                admin
                    .describeTopics(List.of("orders"))
                    .allTopicNames()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join());

    assertThat(topics.get("orders").partitions().get(0).replicas()).hasSize(4);
    assertThat(broker.cluster().brokers())
        .extracting(EmbeddedBroker::id)
        .containsExactly(0, 1, 2, 3);
  }
}
