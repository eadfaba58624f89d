package dev.odradek.server.container;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.metadata.admin.TopicSpec;
import dev.odradek.server.config.BrokerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContainerEnvironmentTest {
  @TempDir Path secrets;

  private static Map<String, String> pairs(String text) {
    return Stream.of(text.split(" "))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .collect(toMap(pair -> pair[0], pair -> pair[1]));
  }

  private ContainerEnvironment environment(String variables) {
    return new ContainerEnvironment(Map.of(), pairs(variables), secrets.toFile());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "KAFKA_NUM_PARTITIONS=3 | num.partitions=3",
        "KAFKA_CFG_NUM_PARTITIONS=3 | num.partitions=3",
        "KAFKA_LISTENER_NAME_SASL__SSL_SCRAM___SHA___256_X=Y | listener.name.sasl_ssl.scram-sha-256.x=Y",
        "KAFKA_LISTENER_NAME_A_SCRAM-SHA-256_X=Y | listener.name.a.scram-sha-256.x=Y",
        "KAFKA_LISTENER_NAME_SASL_PLAINTEXT_PLAIN_X=Y | listener.name.sasl_plaintext.plain.x=Y",
        "KAFKA_LISTENER_NAME_SASL_SSL_KEYSTORE_TYPE=Y | listener.name.sasl.ssl.keystore.type=Y",
        "KAFKA_CFG_ADVERTISED_LISTENERS=PLAINTEXT://a:1 | advertised.listeners=PLAINTEXT://a:1 listeners=PLAINTEXT://:9092",
        "CLUSTER_ID=one | cluster.id=one",
        "KAFKA_KRAFT_CLUSTER_ID=one CLUSTER_ID= | cluster.id=one",
        "KAFKA_PORT=9093 KAFKA_ADVERTISED_PORT=1 | port=9093 advertised.port=1",
        "KAFKA_ADVERTISED_LISTENERS=A://kafka:1,B://[::1]:2 | advertised.listeners=A://kafka:1,B://[::1]:2 listeners=A://:1,B://:2",
        "KAFKA_ADVERTISED_LISTENERS=A://kafka:1 KAFKA_LISTENERS=A://:2 | advertised.listeners=A://kafka:1 listeners=A://:2",
        "KAFKA_CLIENT_USERS=a,b KAFKA_CLIENT_PASSWORDS=1,2 KAFKA_CFG_SASL_ENABLED_MECHANISMS=PLAIN | sasl.scram.users=a:1,b:2 sasl.enabled.mechanisms=PLAIN"
      })
  void variablesBecomeConfigs(String variables, String config) {
    assertThat(environment(variables).config()).isEqualTo(pairs(config));
    assertThat(environment(variables).warnings()).isEmpty();
  }

  @Test
  void jvmFlagsAndVariablesThatKubernetesInjectsAreIgnored() {
    ContainerEnvironment environment =
        environment(
            "KAFKA_OPTS=-Dx KAFKA_HEAP_OPTS=-Xmx1G KAFKA_PORT=tcp://10.0.0.1:9092 KAFKA_SERVICE_HOST=10.0.0.1 KAFKA_SERVICE_PORT_CLIENT=9092"
                + " KAFKA_PORT_9092_TCP_PORT=9092 KAFKA_UI_PORT=tcp://10.0.0.2:80 KAFKA_0_SERVICE_PORT=9092 KAFKA_CREATE_TOPICS=a:1:1 PATH=/bin");

    assertThat(environment.config()).isEmpty();
    assertThat(environment.warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"KAFKA_JMX_PORT", "KAFKA_LOG4J_LOGGERS", "KAFKA_GC_LOG_OPTS", "HOSTNAME_COMMAND"})
  void aVariableWithoutEffectGivesAWarning(String name) {
    assertThat(environment(name + "=x").config()).isEmpty();
    assertThat(environment(name + "=x").warnings())
        .singleElement()
        .asString()
        .contains(name, "no effect");
  }

  @Test
  void variablesWinOverTheFileAndBitnamisOverTheOthers() {
    var environment =
        new ContainerEnvironment(
            pairs("node.id=1 broker.rack=a"),
            pairs("KAFKA_NODE_ID=2 KAFKA_CFG_NODE_ID=3"),
            secrets.toFile());

    assertThat(environment.config()).isEqualTo(pairs("node.id=3 broker.rack=a"));
    assertThat(environment.warnings())
        .singleElement()
        .asString()
        .contains("'KAFKA_NODE_ID' has no effect");
  }

  @Test
  void secretsAreReadFromTheirDirectoryWithoutTheLineEnding() throws IOException {
    Files.writeString(secrets.resolve("creds"), "open sesame\r\n");

    assertThat(
            environment(
                    "KAFKA_SSL_KEYSTORE_FILENAME=k.jks KAFKA_SSL_KEY_CREDENTIALS=creds KAFKA_SSL_TRUSTSTORE_CREDENTIALS=")
                .config())
        .isEqualTo(
            Map.of(
                "ssl.keystore.location",
                secrets.resolve("k.jks").toString(),
                "ssl.key.password",
                "open sesame"));
    assertThatThrownBy(() -> environment("KAFKA_SSL_KEYSTORE_CREDENTIALS=hunter2"))
        .hasMessageContaining("KAFKA_SSL_KEYSTORE_CREDENTIALS")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "KAFKA_CFG_NUM_PARTITIONS=many | num.partitions comes from KAFKA_CFG_NUM_PARTITIONS",
        "KAFKA_ADVERTISED_LISTENERS=kafka:9092 | listeners comes from KAFKA_ADVERTISED_LISTENERS",
        "KAFKA_ADVERTISED_HOST_NAME=${HOST} | advertised.host.name comes from KAFKA_ADVERTISED_HOST_NAME",
        "CLUSTER_ID=\"one\" | cluster.id comes from CLUSTER_ID"
      })
  void theErrorForAnInvalidValueNamesItsVariable(String variable, String origin) {
    ContainerEnvironment environment = environment(variable + " KAFKA_NODE_ID=1");

    String message = catchThrowable(() -> new BrokerConfig(environment.config())).getMessage();

    assertThat(environment.withVariableNames(message))
        .contains(origin)
        .doesNotContain("KAFKA_NODE_ID");
  }

  @Test
  void advertisedHostNameAndPortAlsoApplyToListeners() {
    var config =
        new BrokerConfig(
            environment(
                    "KAFKA_LISTENERS=PLAINTEXT://:9092 KAFKA_ADVERTISED_HOST_NAME=kafka KAFKA_ADVERTISED_PORT=1")
                .config());

    assertThat(config.listeners().get(0).advertised()).hasToString("PLAINTEXT://kafka:1");
  }

  @Test
  void theTopicListMayHaveSpacesAndLineBreaks() {
    assertThat(
            StartupTopics.fromEnvironment(
                    Map.of("KAFKA_CREATE_TOPICS", " a:1:1 ,\r\nb : 3:2:compact,"))
                .specs())
        .containsExactly(
            new TopicSpec("a", 1, 1, Map.of(), Map.of()),
            new TopicSpec("b", 3, 2, Map.of(), Map.of("cleanup.policy", "compact")));
    assertThatThrownBy(
            () -> StartupTopics.fromEnvironment(Map.of("KAFKA_CREATE_TOPICS", "a:1:1,b:2")))
        .hasMessageContainingAll("'b:2'", "KAFKA_CREATE_TOPICS", "name:partitions:replicas");
  }

  @Test
  void aSmallHeapLowersTheLimitsOnRequests() {
    assertThat(MemoryLimits.forHeap(1 << 30)).isEmpty();
    assertThat(MemoryLimits.forHeap(2000))
        .isEqualTo(pairs("queued.max.request.bytes=1000 socket.request.max.bytes=1000"));
  }
}
