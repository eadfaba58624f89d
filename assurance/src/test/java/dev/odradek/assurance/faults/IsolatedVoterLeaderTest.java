package dev.odradek.assurance.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.BrokerTestBase;
import dev.odradek.compat.ChildProcess;
import dev.odradek.integration.OneShotClients;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that writes resume soon after the network isolates the leader of the voters. Each of the
 * three nodes is a broker and a voter, in its own network namespace.
 */
class IsolatedVoterLeaderTest extends BrokerTestBase {
  private static final List<Integer> NODES = List.of(1, 2, 3);

  /** The voters give up on their leader after 4 s, and its broker's session expires 6 s later. */
  private static final Duration LONGEST_STALL = Duration.ofSeconds(20);

  @TempDir Path dir;
  private NetworkNamespaces network;

  @Override
  protected String address() {
    return NODES.stream().map(this::addressOf).collect(Collectors.joining(","));
  }

  private String addressOf(int node) {
    return network.address(node) + ":9092";
  }

  @BeforeEach
  void startCluster() throws Exception {
    network = closeLater(new NetworkNamespaces(NODES.size()));
    NODES.stream().map(this::launch).toList().forEach(ChildProcess::awaitAddress);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address()))) {
      admin.createTopics(List.of(new NewTopic(topic, 3, (short) 3))).all().get();
    }
    OneShotClients.awaitInSync(address(), topic, 3);
  }

  private ChildProcess launch(int id) {
    ProcessBuilder command = ChildProcess.command(dir, "odradek");
    Stream.of(
            "node.id=" + id,
            "process.roles=broker,controller",
            "controller.listener.names=CONTROLLER",
            "listeners=PLAINTEXT://%1$s:9092,CONTROLLER://%1$s:9093".formatted(network.address(id)),
            "controller.quorum.voters="
                + NODES.stream()
                    .map(each -> each + "@" + network.address(each) + ":9093")
                    .collect(Collectors.joining(",")),
            "min.insync.replicas=2",
            "log.dirs=node-" + id)
        .forEach(entry -> command.command().addAll(List.of("--set", entry)));
    return closeLater(new ChildProcess(network.on(id, command)));
  }

  private boolean hasMode(int voter, String mode) {
    try (var socket = new Socket()) {
      socket.connect(new InetSocketAddress(network.address(voter), 9093), 1000);
      socket.getOutputStream().write("srvr".getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8).contains("Mode: " + mode);
    } catch (IOException e) {
      return false;
    }
  }

  private int leader() {
    return eventually()
        .until(
            () -> NODES.stream().filter(each -> hasMode(each, "leader")).findAny().orElse(0),
            found -> found > 0);
  }

  /**
   * Disconnects a follower from the leader until it stops following, reconnects it, and returns the
   * leader's id.
   */
  private int leaderAfterAHealedCut() {
    int leader = leader();
    int follower = leader % 3 + 1;
    network.drop(leader, follower);
    network.drop(follower, leader);
    eventually().until(() -> !hasMode(follower, "follower"));
    network.heal();
    eventually().until(() -> hasMode(follower, "follower"));
    OneShotClients.awaitInSync(address(), topic, 3);
    return leader();
  }

  private void assertEveryPartitionSoonTakesWritesWithout(int node, String fault) {
    long startNanos = System.nanoTime();
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers", addressOf(node % 3 + 1),
            "enable.idempotence", false,
            "request.timeout.ms", 1000,
            "socket.connection.setup.timeout.ms", 500,
            "socket.connection.setup.timeout.max.ms", 500,
            "metadata.max.age.ms", 500);
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      assertThat(
              IntStream.range(0, 3)
                  .mapToObj(index -> producer.send(new ProducerRecord<>(topic, index, "", "a")))
                  .toList())
          .allSatisfy(sent -> assertThat(sent).succeedsWithin(Duration.ofSeconds(90)));
    }
    Duration stall = Duration.ofNanos(System.nanoTime() - startNanos);
    System.out.printf("Writes stalled for %d ms after %s%n", stall.toMillis(), fault);
    assertThat(stall).isLessThan(LONGEST_STALL);
  }

  @Test
  void writesResumeSoonAfterTheLeaderOfTheVotersStopsReceiving() {
    int leader = leaderAfterAHealedCut();

    network.dropIncoming(leader);

    assertEveryPartitionSoonTakesWritesWithout(leader, "the leader stopped receiving");
  }

  @Test
  void writesResumeSoonAfterTheHostOfThatLeaderIsLost() {
    int leader = leaderAfterAHealedCut();

    network.dropOutgoing(leader);
    network.dropIncoming(leader);

    assertEveryPartitionSoonTakesWritesWithout(leader, "the leader's host was lost");
  }
}
