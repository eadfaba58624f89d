package dev.odradek.assurance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import dev.odradek.compat.WireClient;
import dev.odradek.integration.OneShotClients;
import dev.odradek.integration.VoterConfigs;
import dev.odradek.platform.LocalDisk;
import dev.odradek.protocol.message.MetadataRequest;
import dev.odradek.protocol.message.MetadataResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests a voter that comes back with an empty log directory. Each node is a process. */
class ReplacedVoterTest extends BrokerTestBase {
  private static final String BOTH = "broker,controller";

  @TempDir Path dir;
  private final Map<Integer, ChildProcess> nodes = new HashMap<>();
  private VoterConfigs voters;

  @Override
  protected String address() {
    return nodes.get(1).awaitAddress();
  }

  @BeforeEach
  void choosePorts() {
    voters = VoterConfigs.of(3, dir);
  }

  private ChildProcess launch(int id, String roles, String... more) {
    ProcessBuilder command = ChildProcess.command(dir, "odradek");
    Stream.concat(voters.node(id, roles).entrySet().stream().map(String::valueOf), Stream.of(more))
        .forEach(entry -> command.command().addAll(List.of("--set", entry)));
    nodes.put(id, closeLater(new ChildProcess(command)));
    return nodes.get(id);
  }

  private void kill(int... ids) {
    for (int id : ids) {
      nodes.get(id).process().destroyForcibly().onExit().join();
    }
  }

  private void empty(int id) throws IOException {
    new LocalDisk().deleteTree(dir.resolve("node-" + id));
  }

  private boolean isLedBy3() throws IOException {
    try (WireClient wire = WireClient.to(nodes.get(3).awaitAddress())) {
      var topics =
          wire.send(new MetadataRequest().topics(null)).receive(MetadataResponse.class).topics();
      return topics.get(0).partitions().get(0).leaderId() == 3;
    }
  }

  @Test
  void anEmptyVoterAndAStaleOneTruncateNoAcknowledgedRecord() throws Exception {
    launch(1, BOTH);
    launch(2, "controller");
    launch(3, BOTH);
    launch(4, "broker");
    Stream.of(1, 3, 4).forEach(id -> nodes.get(id).awaitAddress());
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      admin
          .createTopics(
              List.of(
                  new NewTopic(topic, Map.of(0, List.of(1, 3, 4)))
                      .configs(Map.of("min.insync.replicas", "2"))))
          .all()
          .get();
    }
    OneShotClients.send(address(), topic, "before");
    ZooKeeperProcessCluster.signal(nodes.get(3), "STOP");
    OneShotClients.send(address(), topic, "for the fetch that 3 left open");
    OneShotClients.send(address(), topic, "without 3");
    kill(1, 2, 4);
    empty(2);

    ChildProcess replaced = launch(2, "controller", "zookeeper.connection.timeout.ms=8000");
    ZooKeeperProcessCluster.signal(nodes.get(3), "CONT");
    // If the two form a quorum, broker 3 gets the time to take over on its old metadata.
    eventually().until(() -> !replaced.process().isAlive() || isLedBy3());
    launch(1, BOTH);
    if (!replaced.process().isAlive()) {
      launch(2, "controller");
    }
    launch(4, "broker");
    OneShotClients.awaitInSync(address(), topic, 3);
    OneShotClients.send(address(), topic, "after");

    assertThat(OneShotClients.read(address(), topic, 3)).contains("without 3");
  }

  /** There is no other broker that could notice its death and remove its registration. */
  @Test
  void aReplacedNodeWaitsForItsOldRegistrationToExpire() throws IOException {
    launch(2, "controller");
    launch(3, "controller");
    OneShotClients.awaitInSync(launch(1, BOTH).awaitAddress(), topic, 1);
    kill(1);
    empty(1);

    OneShotClients.send(launch(1, BOTH).awaitAddress(), topic, "a");

    assertThat(OneShotClients.read(address(), topic, 1)).containsExactly("a");
  }

  /** The old session cannot expire while this node is down. */
  @Test
  void aSoleVoterWithAReplacedLogDirWaitsForItsOldRegistrationToExpire() throws IOException {
    voters = VoterConfigs.of(1, dir);
    String[] config = {"controller.quorum.shared=true", "metadata.log.dir=metadata"};
    OneShotClients.awaitInSync(launch(1, BOTH, config).awaitAddress(), topic, 1);
    kill(1);
    empty(1);

    OneShotClients.send(launch(1, BOTH, config).awaitAddress(), topic, "a");

    assertThat(OneShotClients.read(address(), topic, 1)).containsExactly("a");
  }
}
