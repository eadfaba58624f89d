package dev.odradek.integration.released;

import static dev.odradek.compat.BrokerTestBase.eventually;
import static org.apache.kafka.clients.admin.ScramMechanism.SCRAM_SHA_256;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.ChildProcess;
import dev.odradek.metadata.layout.ZNodePaths;
import dev.odradek.metadata.store.LocalMetadataTree;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.platform.LocalDisk;
import dev.odradek.server.broker.LocalCluster;
import dev.odradek.server.broker.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that this build finishes the operations that a release left unfinished when it stopped. */
class UnfinishedWorkTest {
  @TempDir Path dir;

  static List<Path> released() throws IOException {
    return StoredDataFixture.released("unfinished");
  }

  @ParameterizedTest
  @MethodSource("released")
  void whatAReleaseLeftUnfinishedIsFinished(Path zip) throws Exception {
    StoredDataFixture.unpack(zip, dir);

    assertIsFinished(new UnfinishedWork(dir));
  }

  @Test
  void whatThisBuildLeavesHasEveryKindOfNodeAndIsFinishedElsewhere() throws Exception {
    var work = new UnfinishedWork(Files.createDirectory(dir.resolve("written")));
    work.leave();
    Path zip = Path.of("target", "format-unfinished.zip");
    new StoredDataFixture(work.dir()).packInto(zip);

    try (var tree =
        new LocalMetadataTree(new LocalDisk(), work.cluster().resolve("cluster-metadata"))) {
      MetadataStore store = tree.newSession();
      assertThat(store.children("/given_users")).contains("ann");
      assertThat(store.children(ZNodePaths.LEFTOVERS)).isNotEmpty();
      assertThat(store.read(ZNodePaths.partitionState("waiting", 0)).data())
          .contains("elr", "last_known");
      assertThat(store.read(ZNodePaths.topic("moving")).data())
          .contains("\"adding_replicas\":{\"0\":[1]}");
    }
    assertIsFinished(new UnfinishedWork(StoredDataFixture.unpack(zip, dir.resolve("moved")).dir()));
  }

  private static void assertIsFinished(UnfinishedWork work) throws Exception {
    try (LocalCluster brokers = work.start();
        Admin admin = Admin.create(UnfinishedWork.clientOf(brokers))) {
      eventually().until(() -> inSync(admin, "moving"), List.of(1)::equals);
      eventually().until(() -> inSync(admin, "waiting"), List.of(2, 3)::equals);
      eventually().until(() -> !Files.exists(work.cluster().resolve("broker-3/deleted-0")));
      assertThat(mechanismsOf(admin, "ann"))
          .as("after one was deleted")
          .containsExactly(SCRAM_SHA_256);

      try (var successor = UnfinishedWork.transactionalProducer(brokers)) {
        successor.beginTransaction();
        successor.send(new ProducerRecord<>("open", "more")).get();
        successor.commitTransaction();
      }
      assertThat(
              admin
                  .listConsumerGroupOffsets(
                      "readers", new ListConsumerGroupOffsetsOptions().requireStable(true))
                  .partitionsToOffsetAndMetadata()
                  .get()
                  .get(UnfinishedWork.OPEN)
                  .offset())
          .isEqualTo(1);
      assertHolds(
          brokers,
          "open committed",
          "open more",
          "swapping committed",
          "moving committed",
          "waiting committed");
    }

    try (ServerProcess serverProcess =
            ServerProcess.start(
                Map.of(
                    "log.dirs", work.unused().toString(), "listeners", "PLAINTEXT://localhost:0"),
                1);
        Admin admin =
            Admin.create(
                Map.of(
                    "bootstrap.servers", "localhost:" + serverProcess.brokers().get(0).port()))) {
      assertThat(admin.describeCluster().clusterId().get()).isEqualTo(UnfinishedWork.CLUSTER_ID);
      assertThat(mechanismsOf(admin, "bob")).containsExactly(SCRAM_SHA_256);
    }
  }

  private static List<Integer> inSync(Admin admin, String topic) throws Exception {
    return admin
        .describeTopics(List.of(topic))
        .allTopicNames()
        .get()
        .get(topic)
        .partitions()
        .get(0)
        .isr()
        .stream()
        .map(Node::id)
        .sorted()
        .toList();
  }

  private static Stream<ScramMechanism> mechanismsOf(Admin admin, String user) throws Exception {
    return admin.describeUserScramCredentials().description(user).get().credentialInfos().stream()
        .map(ScramCredentialInfo::mechanism);
  }

  /** Asserts the committed records, each given as its topic, a space and its value. */
  private static void assertHolds(LocalCluster brokers, String... records) {
    Map<String, Object> config = new HashMap<>(UnfinishedWork.clientOf(brokers));
    config.put("isolation.level", "read_committed");
    config.put("auto.offset.reset", "earliest");
    config.put("fetch.max.wait.ms", 20);
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(
          Stream.of(records).map(each -> new TopicPartition(each.split(" ", 2)[0], 0)).toList());
      List<String> read = new ArrayList<>();
      eventually()
          .pollInSameThread()
          .untilAsserted(
              () -> {
                consumer
                    .poll(Duration.ofMillis(50))
                    .forEach(each -> read.add(each.topic() + " " + each.value()));
                assertThat(read).containsExactlyInAnyOrder(records);
              });
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--brokers 3", "--brokers 2 --test-controls", "--brokers 3 --tls --user a:b"})
  void noBrokerWritesWhenAnothersLogDirIsOfALaterFormat(String flags) throws IOException {
    StoredDataFixture fixture = StoredDataFixture.unpack(released().get(0), dir);
    fixture.raiseFormatOf("cluster/broker-3");
    Map<Path, Integer> before = fixture.hashes();

    try (var broker =
        new ChildProcess(
            ChildProcess.command(dir, "odradek --port 0 --data-dir cluster " + flags))) {
      assertThat(broker.exitCode()).isOne();
      assertThat(broker.output()).contains("a later release", "Nothing was changed");
    }
    assertThat(fixture.hashes()).isEqualTo(before);
  }
}
