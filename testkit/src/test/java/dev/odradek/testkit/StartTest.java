package dev.odradek.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StartTest extends ClusterTestBase {
  @TempDir Path logDir;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 5})
  void aNewClusterRejectsNoGroupOrTransactionRequest(int brokers) throws Exception {
    start(EmbeddedCluster.builder().brokers(brokers).topic("orders", 1));
    var producer = producer("transactional.id=till");

    producer.initTransactions();
    producer.beginTransaction();
    write(producer, "tea");
    producer.commitTransaction();

    assertThat(read(member("billing"), 1)).containsExactly("tea");
    assertThat(describeFirstPartition("orders").isr()).hasSize(Math.min(brokers, 3));
    assertThat(kafka.brokers())
        .extracting(EmbeddedBroker::id)
        .hasSize(brokers)
        .startsWith(1)
        .isSorted();
    assertThat(kafka.describe()).contains("Last refused requests\n  none\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aLaterClusterReusesTheLogDirAndThePorts(int brokers) {
    var builder = cluster(brokers).dataFolder(logDir);
    start(builder);
    write(producer(), "tea");
    String servers = kafka.bootstrapServers();
    int[] ports = kafka.brokers().stream().mapToInt(StartTest::portOf).toArray();
    closeAll();

    assertThatIllegalStateException()
        .isThrownBy(cluster(4 - brokers).dataFolder(logDir)::start)
        .withMessageContaining("as many brokers as it had");
    start(builder.ports(ports));

    assertThat(kafka.bootstrapServers()).isEqualTo(servers);
    assertThat(storedValues()).containsExactly("tea");
  }

  private static int portOf(EmbeddedBroker broker) {
    return Integer.parseInt(broker.address().replaceAll(".*:", ""));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void usersAuthenticateOverTlsAcrossRestarts(int brokers) {
    start(
        EmbeddedCluster.builder()
            .brokers(brokers)
            .topic("orders", 1)
            .tls()
            .user("alice", "se\"cr:et")
            .user("bob", "hunter2"));
    String bob =
        "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\"bob\" password=\"%s\";";

    write(producer(), "tea");
    kafka.broker(1).restart();
    write(producer("sasl.mechanism=PLAIN", bob.formatted("hunter2")), "milk");

    assertThat(kafka.clientSettings()).containsEntry("security.protocol", "SASL_SSL");
    assertThat(storedValues()).containsExactly("tea", "milk");
    assertThatThrownBy(
            () -> admin("sasl.mechanism=PLAIN", bob.formatted("guess")).listTopics().names().get())
        .hasCauseInstanceOf(SaslAuthenticationException.class);
  }

  @Test
  void clientsOfAClusterThatEmulatesAnOlderReleaseUseItsVersions() {
    start(cluster(3).poseAs("2.8.2"));
    kafka.requests("Produce").times(1).failWith("NOT_ENOUGH_REPLICAS");

    write(producer(), "tea");

    assertThat(read(member("billing"), 1)).containsExactly("tea");
    assertThat(kafka.describe()).contains("Produce v9 ");
    assertThatThrownBy(() -> read(member("new", "group.protocol=consumer"), 1))
        .isInstanceOf(UnsupportedVersionException.class);
  }

  @ParameterizedTest
  @CsvSource({"broker.id, 0, 1", "broker.id, 0, 3", "node.id, 10, 2"})
  void theIdsCountFromTheBrokerId(String config, int first, int brokers) throws Exception {
    start(cluster(brokers).setting(config, String.valueOf(first)));
    kafka.broker(first).restart();
    kafka.moveLeader("orders", 0, first);
    write(producer(), "tea");

    assertThat(admin().describeCluster().nodes().get())
        .extracting(Node::id)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(first, first + brokers).boxed().toList());
    assertThat(describeFirstPartition("orders").leader().id()).isEqualTo(first);
  }

  @Test
  void aBadBuilderArgumentIsRejectedAtOnce() {
    var builder = EmbeddedCluster.builder();
    Map<String, Runnable> badCalls = new HashMap<>();
    badCalls.put("nearest is num.partitions", () -> builder.setting("num.partition", "3"));
    badCalls.put("num.partitions", () -> builder.setting("num.partitions", "many"));
    badCalls.put("no ZooKeeper", () -> builder.setting("zookeeper.connect", "localhost:2181"));

    badCalls.put(
        "at most 10000 partitions", () -> EmbeddedCluster.builder().topic("a", 20_000).start());
    badCalls.put("1 to 32 brokers", () -> builder.brokers(0));
    badCalls.put("a/b", () -> builder.topic("a/b", 1));
    badCalls.put("at least 1 partition", () -> builder.topic("a", 0));
    badCalls.put("nearest is retention.ms", () -> builder.topic("a", 1, Map.of("retention", "1")));
    badCalls.put("declared twice", () -> builder.topic("a", 1).topic("a", 2));
    badCalls.put("no port 70000", () -> builder.ports(70_000));
    badCalls.put("given twice", () -> builder.ports(9092, 9092));
    badCalls.put("without commas", () -> builder.user("alice", "a,b:c"));
    badCalls.put("comma in its path", () -> builder.dataFolder(Path.of("a,b")));
    badCalls.put("no Kafka release", () -> builder.poseAs("2.9"));

    badCalls.forEach(
        (cause, call) ->
            assertThatIllegalArgumentException()
                .as(cause)
                .isThrownBy(call::run)
                .withMessageContaining(cause));
  }

  @Test
  void aStartThatFailsNamesTheCauseAndLeavesNothing() throws IOException {
    LeakSnapshot before = LeakSnapshot.take();
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatIllegalStateException()
          .isThrownBy(cluster(3).ports(0, 0, taken.getLocalPort())::start)
          .withMessageContaining(String.valueOf(taken.getLocalPort()));
    }
    assertThatIllegalStateException()
        .isThrownBy(cluster(3).ports(0)::start)
        .withMessageContaining("one for each");
    assertThatThrownBy(cluster(1).setting("offsets.topic.replication.factor", "3")::start)
        .hasMessageContaining("eplication factor");
    assertThatThrownBy(cluster(1).topic("wide", 10_001)::start).hasMessageContaining("partitions");

    assertThat(LeakSnapshot.take()).isEqualTo(before);
  }

  @Test
  void aFailedCallNamesTheCauseAndTheCallersLine() {
    start(cluster(1));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> kafka.broker(0))
        .withMessage("There is no broker 0. The ids are [1].");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kafka.leaderOf("orders", 1))
        .withMessageContaining("no partition 1");
    assertThatIllegalStateException()
        .isThrownBy(() -> kafka.createTopic("orders", 1))
        .withMessageContaining("already exists")
        .withStackTraceContaining("StartTest.java");
    assertThatIllegalArgumentException().isThrownBy(() -> kafka.advanceClock(Duration.ofDays(-1)));
    assertThatIllegalStateException()
        .isThrownBy(() -> kafka.records("odrers"))
        .withMessageContaining("only [orders]");
    kafka.broker(1).kill();
    assertThatIllegalStateException()
        .isThrownBy(kafka.broker(1)::pause)
        .withMessageContaining("not running");
    assertThatIllegalStateException()
        .isThrownBy(() -> kafka.records("orders"))
        .withMessageContaining("down");
  }

  @Test
  void everyCallAfterCloseIsRejected() {
    start(cluster(1));
    EmbeddedBroker broker = kafka.broker(1);
    Requests requests = kafka.requests();
    kafka.close();

    Stream.<Runnable>of(
            kafka::bootstrapServers,
            kafka::clientSettings,
            kafka::brokers,
            kafka::describe,
            kafka::requests,
            requests::disconnect,
            broker::restart,
            broker::kill,
            broker::fillDisk,
            () -> kafka.awaitRecords("orders", 1),
            () -> kafka.createTopic("a", 1),
            () -> kafka.advanceClock(SHORT_TIMEOUT),
            () -> kafka.compact("orders"))
        .forEach(
            call ->
                assertThatIllegalStateException()
                    .isThrownBy(call::run)
                    .withMessageContaining("has been closed"));
    assertThat(broker.isRunning()).isFalse();
  }

  @Test
  void anInterruptedThreadHarmsNoBroker() {
    start(cluster(1));
    write(producer(), "tea");

    Thread.currentThread().interrupt();
    kafka.broker(1).restart();
    List<String> stored = storedValues();
    assertThatThrownBy(() -> kafka.awaitRecords("orders", 2)).hasMessageContaining("Interrupted");

    assertThat(Thread.interrupted()).isTrue();
    assertThat(stored).isEqualTo(read(member("billing"), 1));
  }

  @Test
  void brokersTakeTheirRacksInTurn() throws Exception {
    start(cluster(3).setting("broker.rack", "east,west"));

    assertThat(admin().describeCluster().nodes().get())
        .extracting(node -> node.id() + " " + node.rack())
        .containsExactlyInAnyOrder("1 east", "2 west", "3 east");
  }
}
