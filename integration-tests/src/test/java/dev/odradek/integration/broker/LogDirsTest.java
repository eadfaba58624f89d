package dev.odradek.integration.broker;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClient;
import dev.odradek.compat.WireTopic;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.CreateTopicsResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests a broker with two log directories: placement, log dir moves and failed directories. */
class LogDirsTest extends OwnBrokerTestBase {
  private Path first;
  private Path second;

  @BeforeEach
  void useTwoLogDirs() {
    first = dir.resolve("first");
    second = dir.resolve("second");
    config.put("log.dirs", first + "," + second);
  }

  private List<ErrorCode> writeToBoth(WireTopic topic) {
    topic.wire().send(topic.produceRequest(TestBatch.of("a"), TestBatch.of("b")));
    return topic.produced().stream().map(each -> each.errorCode()).toList();
  }

  private Map<String, LogDirDescription> dirs(Admin admin) throws Exception {
    return admin.describeLogDirs(List.of(1)).allDescriptions().get().get(1);
  }

  @Test
  void partitionsAreSpreadEvenlyAndFoundAgainInAnyOrderOfLogDirs() throws Exception {
    WireTopic orders = newTopic(3).append("a");
    WireTopic.create(connect(), "later", 3);
    stop();
    config.put("log.dirs", second + "," + first);

    assertThat(orders.over(connect()).values()).containsExactly("a");
    assertThat(dirs(admin()).values())
        .hasSize(2)
        .allSatisfy(description -> assertThat(description.replicaInfos()).hasSize(3));
  }

  @Test
  void aPartitionMovesWhileItIsWrittenAndReadAndNoClientNotices() throws Exception {
    WireTopic orders = newTopic(1, "segment.bytes=1048576");
    IntStream.range(0, 5).forEach(i -> orders.append("x".repeat(900_000)));
    int count = 5;

    admin()
        .alterReplicaLogDirs(Map.of(new TopicPartitionReplica(topic, 0, 1), second.toString()))
        .all()
        .get();
    for (; Files.exists(first.resolve(topic + "-0")); count++) {
      assertThat(
              TestBatch.values(
                  orders.append("v" + count).fetch(WireTopic.position(0, count)).get(0).records()))
          .containsExactly("v" + count);
    }

    stop();
    assertThat(orders.over(connect()).values()).hasSize(count);
    assertThat(dirs(admin()).get(second.toString()).replicaInfos()).hasSize(1);
  }

  @Test
  void aLogDirThatVanishesTakesOnlyItsOwnPartitionsOffline() throws Exception {
    WireTopic orders = newTopic(2);
    assertThat(writeToBoth(orders)).containsOnly(NONE);
    Files.move(second, dir.resolve("unmounted"));

    clock.advance(Duration.ofSeconds(2));

    eventually().until(() -> writeToBoth(orders).equals(List.of(NONE, KAFKA_STORAGE_ERROR)));
    assertThat(writeToBoth(WireTopic.create(connect(), "later", 2))).containsOnly(NONE);
    assertThat(dirs(admin()).get(second.toString()).error())
        .isInstanceOf(KafkaStorageException.class);
  }

  @Test
  void aLogDirThatFailsAtStartLeavesItsPartitionsOfflineAndNotEmpty() throws IOException {
    WireTopic orders = newTopic(2);
    writeToBoth(orders);
    stop();
    Path away = Files.move(second, dir.resolve("away"));
    Files.createFile(second);

    assertThat(writeToBoth(orders.over(connect()))).containsExactly(NONE, KAFKA_STORAGE_ERROR);

    stop();
    Files.delete(second);
    Files.move(away, second);
    assertThat(
            TestBatch.values(
                orders.over(connect()).fetch(WireTopic.position(1, 0)).get(0).records()))
        .containsExactly("b");
  }

  @Test
  void aLogDirThatIsNotMountedIsNotTakenForANewOneUntilItIsGivenUp() throws IOException {
    WireTopic orders = newTopic(2);
    writeToBoth(orders);
    stop();
    Files.move(second, dir.resolve("away"));

    assertThat(writeToBoth(orders.over(connect()))).containsExactly(NONE, KAFKA_STORAGE_ERROR);
    stop();
    Files.delete(first.resolve("data-folders"));

    assertThat(writeToBoth(orders.over(connect()))).containsOnly(NONE);
  }

  @Test
  void onceTheMetadatasLogDirHasVanishedNoChangeIsAcknowledged() throws IOException {
    WireClient wire = newTopic(1).wire();

    Files.move(first, dir.resolve("unmounted"));

    assertThat(
            wire.send(WireTopic.createRequest("later", 1))
                .receive(CreateTopicsResponse.class)
                .topics()
                .get(0)
                .errorCode())
        .isEqualTo(KAFKA_STORAGE_ERROR);
  }

  @Test
  void withoutTheLogDirThatHasTheMetadataNothingStarts() {
    broker();
    stop();
    config.put("log.dirs", second.toString());

    assertThatThrownBy(this::broker)
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("add the directory that has it");
  }
}
