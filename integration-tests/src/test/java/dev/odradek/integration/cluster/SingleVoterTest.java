package dev.odradek.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.WireTopic;
import dev.odradek.integration.VoterConfigs;
import dev.odradek.platform.StartupException;
import dev.odradek.server.broker.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests KRaft-style configs with a single voter, and quorum configs that must not start. */
class SingleVoterTest extends BrokerTestBase {
  @TempDir Path dir;
  private VoterConfigs voters;
  private ServerProcess latest;

  @BeforeEach
  void choosePorts() {
    voters = VoterConfigs.of(1, dir);
  }

  @Override
  protected String address() {
    return "localhost:" + latest.brokers().get(0).port();
  }

  private ServerProcess start(Map<String, String> config, String... more) {
    Stream.of(more).map(pair -> pair.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
    latest = closeLater(ServerProcess.start(config, 1));
    return latest;
  }

  @Test
  void aSoleVoterKeepsItsOwnStoreUntilOthersAreToJoinAndThenBringsItsTopicsAlong() {
    ServerProcess alone =
        start(voters.node(1, "broker,controller"), "cluster.id=MkU3OEVBNTcwNTJENDM2Qk");
    WireTopic orders = newTopic(1).append("a");
    assertThat(alone.voterEndpoint()).isEmpty();
    assertThatThrownBy(() -> start(voters.node(2, "broker"), "zookeeper.connection.timeout.ms=100"))
        .hasMessageContainingAll("controller.quorum.voters", "controller.quorum.shared=true");
    alone.close();

    start(voters.node(1, "broker,controller"), "controller.quorum.shared=true").close();
    start(voters.node(1, "broker,controller"));
    assertThat(orders.over(connect()).values()).containsExactly("a");
    start(voters.node(2, "broker"));

    assertThat(connect().metadata().brokers()).hasSize(2);
    assertThat(connect().metadata().clusterId()).isEqualTo("MkU3OEVBNTcwNTJENDM2Qk");
  }

  @Test
  void aReplicationFactorAboveOneStartsAVoterOnlyOnANewLogDir() {
    start(voters.node(1, "broker,controller")).close();
    assertThat(
            start(voters.node(1, "broker,controller"), "default.replication.factor=2")
                .voterEndpoint())
        .isEmpty();
    latest.close();
    assertThat(start(voters.node(1, "broker")).brokers()).hasSize(1);

    assertThat(
            start(
                    voters.node(1, "broker,controller"),
                    "default.replication.factor=2",
                    "log.dirs=" + dir.resolve("new"))
                .voterEndpoint())
        .isPresent();
  }

  @Test
  void aControllerAloneServesBrokersAndItsQuorumCannotChangeItsSize() {
    Map<String, String> controller = voters.node(1, "controller");
    controller.put(
        "controller.quorum.bootstrap.servers",
        controller.remove("controller.quorum.voters").substring(2));
    ServerProcess first = start(controller, "inter.broker.listener.name=PLAINTEXT");
    ServerProcess broker = start(voters.node(2, "broker"));
    assertThat(newTopic(1).append("a").values()).containsExactly("a");
    assertThat(first.brokers()).isEmpty();
    broker.close();
    first.close();

    assertThatThrownBy(() -> start(VoterConfigs.of(3, dir).node(1, "controller")))
        .hasMessageContaining("cannot change its size");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "listener.security.protocol.map=CONTROLLER:SASL_PLAINTEXT | controller.quorum.secret",
        "listener.security.protocol.map=CONTROLLER:SSL | ssl.keystore.location is not set",
        "listener.security.protocol.map=CONTROLLER:SSL authorizer.class.name=kafka.security.authorizer.AclAuthorizer | listener.name.controller.ssl.truststore.location",
        "node.id=7 | it is not in controller.quorum.voters",
        "controller.quorum.voters=2@192.0.2.1:9093 | it is not in controller.quorum.voters",
        "controller.quorum.voters= controller.quorum.bootstrap.servers=192.0.2.1:9093 | it is not in controller.quorum.bootstrap.servers"
      })
  void aQuorumThatCannotBeAsItWasAskedForIsRejectedAndLeavesNothing(String config, String clue) {
    assertThatThrownBy(
            () -> start(VoterConfigs.of(3, dir).node(1, "broker,controller"), config.split(" ")))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining(clue);
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void anElectionPortThatIsTakenIsNamed() throws IOException {
    int port =
        closeLater(
                new ServerSocket(voters.ports().get(0) + 2000, 1, InetAddress.getLoopbackAddress()))
            .getLocalPort();

    assertThatThrownBy(() -> start(voters.node(1, "controller")))
        .hasMessageContaining("Cannot listen on localhost:" + port);
  }

  @ParameterizedTest
  @ValueSource(strings = {"controller", "broker", "broker,controller"})
  void kafkasOwnDataIsRejectedUntouchedWithTheWayToMigrate(String roles) throws IOException {
    Path data = Files.createDirectory(dir.resolve("node-1"));
    Files.writeString(data.resolve("meta.properties"), "version=1\nnode.id=1\ncluster.id=theirs\n");

    assertThatThrownBy(() -> start(voters.node(1, roles)))
        .hasMessageContainingAll("Apache Kafka", "docs/moving-in.md");
    assertThat(data.toFile().list()).containsExactly("meta.properties");
  }
}
