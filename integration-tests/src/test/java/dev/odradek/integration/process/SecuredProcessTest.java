package dev.odradek.integration.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.SecuredMode;
import dev.odradek.compat.TestCertificates;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.platform.FaultyTcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests security as users set it up: with flags, files and Apache Kafka's tools. */
class SecuredProcessTest extends ProcessTestBase {
  private static final String ODD_PASSWORD = "pä\"ss\\w:rd-secret";

  private String tool(String line) {
    return start(
            command(
                line
                    + " --bootstrap-server "
                    + address()
                    + " --command-config odradek-data/client.properties"))
        .succeed();
  }

  @Test
  void theTlsAndUserFlagsServeApachesToolsAndWhatTheyStoreSurvivesAKill() throws Exception {
    ProcessBuilder command =
        command(
            "odradek --port 0 --brokers 2 --tls --set super.users=User:alice --set authorizer.class.name="
                + SecuredMode.AUTHORIZER,
            "--user",
            "alice:" + ODD_PASSWORD);
    ChildProcess first = serve(command);
    String authority = Files.readString(dir.resolve("odradek-data/ca.pem"));
    tool("kafka-acls.sh --add --allow-principal User:bob --operation All --topic orders");
    tool("kafka-configs.sh --alter --user bob --add-config SCRAM-SHA-256=[password=bob-secret]");
    tool("kafka-configs.sh --alter --user bob --add-config consumer_byte_rate=1024");

    first.process().destroyForcibly().onExit().join();
    ChildProcess second = serve(command);

    assertThat(tool("kafka-acls.sh --list"))
        .contains("name=orders", "principal=User:bob, host=*, operation=ALL");
    assertThat(tool("kafka-configs.sh --describe --user bob"))
        .contains("consumer_byte_rate=1024", "SCRAM-SHA-256=iterations=4096");
    WireClient bob =
        closeLater(
                new WireClient(
                    address(),
                    new TestCertificates(
                            dir.resolve("odradek-data/tls-broker.pem"),
                            dir.resolve("odradek-data/ca.pem"))
                        .clientContext(null)))
            .logIn("bob", "bob-secret");
    assertThat(
            WireTopic.create(bob, "orders", 1, "min.insync.replicas=2").append("copied").values())
        .containsExactly("copied");
    assertThat(dir.resolve("odradek-data/ca.pem")).hasContent(authority);
    assertThat(first.output() + second.output())
        .contains("--command-config")
        .doesNotContain("-secret", "WARN", "ERROR");
    for (String name :
        List.of("client.properties", "tls-authority.jks", "tls-broker.pem", "cluster-metadata")) {
      assertThat(
              PosixFilePermissions.toString(
                  Files.getPosixFilePermissions(dir.resolve("odradek-data").resolve(name))))
          .as(name)
          .endsWith("------");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--user a-secret",
        "--user a:b,c-secret",
        "--user :a-secret",
        "--tls=false",
        "--move-metadata=false",
        "--user a:my own-secret"
      })
  void aBadFlagIsRejectedWithoutBeingRepeated(String flag) {
    ChildProcess broker = start(command("odradek " + flag));

    assertThat(broker.exitCode()).isEqualTo(2);
    assertThat(broker.output()).contains("Usage").doesNotContain("-secret");
  }

  private ProcessBuilder withJaas(ProcessBuilder command, String name, String text)
      throws IOException {
    command
        .environment()
        .put(
            "KAFKA_OPTS",
            "-XX:TieredStopAtLevel=1 -Djava.security.auth.login.config="
                + Files.writeString(dir.resolve(name), text));
    return command;
  }

  @Test
  void aLockedZooKeeperKeepsStrangersFromChangingNodesAndFromReadingCredentials() throws Exception {
    String store = TestCertificates.named("broker").asStore("JKS").toString();
    int openPort = FaultyTcpProxy.freePort();
    int tlsPort = FaultyTcpProxy.freePort();
    Files.writeString(
        dir.resolve("zookeeper.properties"),
        """
        dataDir=zookeeper-data
        clientPortAddress=127.0.0.1
        clientPort=%d
        secureClientPortAddress=127.0.0.1
        secureClientPort=%d
        serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
        ssl.keyStore.location=%s
        ssl.keyStore.password=%s
        ssl.clientAuth=none
        fips-mode=false
        authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider
        """
            .formatted(openPort, tlsPort, store, TestCertificates.PASSWORD));
    start(
        withJaas(
            command("zookeeper-server-start.sh zookeeper.properties"),
            "zookeeper.jaas",
            "Server { org.apache.zookeeper.server.auth.DigestLoginModule required user_kafka=\"zoo-secret\"; };"));
    String odradek =
        "odradek --port 0 --set zookeeper.connection.timeout.ms=60000 --set zookeeper.connect=localhost:";
    ChildProcess open =
        serve(command(odradek + openPort + "/kafka --set sasl.scram.users=erin:erin-secret"));
    newTopic(1).append("kept");
    open.process().destroy();
    open.exitCode();

    ChildProcess locked =
        serve(
            withJaas(
                command(
                    odradek
                        + tlsPort
                        + "/kafka --set listeners=SASL_PLAINTEXT://localhost:0 --set sasl.enabled.mechanisms=PLAIN --set sasl.scram.users=erin:erin-secret --set zookeeper.set.acl=true --set zookeeper.ssl.client.enable=true",
                    "--set",
                    "zookeeper.ssl.truststore.location=" + store,
                    "--set",
                    "zookeeper.ssl.truststore.password=" + TestCertificates.PASSWORD),
                "broker.jaas",
                """
        Client { org.apache.zookeeper.server.auth.DigestLoginModule required username="kafka" password="zoo-secret"; };
        KafkaServer { org.apache.kafka.common.security.plain.PlainLoginModule required
          username="alice" password="alice-secret" user_alice="alice-secret"; };
        """));
    WireTopic.create(
        closeLater(new WireClient(address(), null)).logIn("alice", "alice-secret"), "later", 1);

    var stranger =
        closeLater(new ZooKeeper("127.0.0.1:" + openPort + "/kafka", 30_000, event -> {}));
    for (String path :
        List.of("/brokers/topics/" + topic, "/brokers/topics/later", "/controller")) {
      assertThat(stranger.getData(path, false, null)).isNotEmpty();
      assertThatThrownBy(() -> stranger.setData(path, new byte[0], -1))
          .isInstanceOf(KeeperException.NoAuthException.class);
    }
    for (String path : List.of("/config/users/erin", "/given_users", "/given_users/erin")) {
      assertThatThrownBy(() -> stranger.getData(path, false, null))
          .isInstanceOf(KeeperException.NoAuthException.class);
    }
    for (String path :
        List.of("/kafka-acl", "/config/users/mallory", "/admin/delete_topics/later")) {

      assertThatThrownBy(
              () ->
                  stranger.create(
                      path, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT))
          .isInstanceOf(KeeperException.NoAuthException.class);
    }
    assertThat(locked.output()).doesNotContain("-secret");
  }
}
