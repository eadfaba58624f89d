package dev.odradek.compat.broker;

import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.Batch;
import dev.odradek.compat.TopicWire;
import dev.odradek.compat.Wire;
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

class DataFoldersTest extends OwnBrokerTest {
  private Path first;
  private Path second;

  @BeforeEach
  void useTwo() {
    first = folder.resolve("first");
    second = folder.resolve("second");
    settings.put("log.dirs", first + "," + second);
  }

  private List<ErrorCode> writeToBoth(TopicWire topic) {
    topic.wire().send(topic.produceRequest(Batch.of("a"), Batch.of("b")));
    return topic.produced().stream().map(each -> each.errorCode()).toList();
  }

  private Map<String, LogDirDescription> dirs(Admin admin) throws Exception {
    return admin.describeLogDirs(List.of(1)).allDescriptions().get().get(1);
  }

  @Test
  void partitionsAreSpreadEvenlyAndFoundAgainInAnyOrderOfFolders() throws Exception {
    TopicWire orders = newTopic(3).append("a");
    TopicWire.create(connect(), "later", 3);
    stop();
    settings.put("log.dirs", second + "," + first);

    assertThat(orders.over(connect()).values()).containsExactly("a");
    assertThat(dirs(admin()).values())
        .hasSize(2)
        .allSatisfy(dir -> assertThat(dir.replicaInfos()).hasSize(3));
  }

  @Test
  void aPartitionMovesWhileItIsWrittenAndReadAndNoClientNotices() throws Exception {
    TopicWire orders = newTopic(1, "segment.bytes=1048576");
    IntStream.range(0, 5).forEach(i -> orders.append("x".repeat(900_000)));
    int count = 5;

    admin()
        .alterReplicaLogDirs(Map.of(new TopicPartitionReplica(topic, 0, 1), second.toString()))
        .all()
        .get();
    for (; Files.exists(first.resolve(topic + "-0")); count++) {
      assertThat(
              Batch.values(
                  orders.append("v" + count).fetch(TopicWire.position(0, count)).get(0).records()))
          .containsExactly("v" + count);
    }

    stop();
    assertThat(orders.over(connect()).values()).hasSize(count);
    assertThat(dirs(admin()).get(second.toString()).replicaInfos()).hasSize(1);
  }

  @Test
  void aFolderThatVanishesTakesOnlyItsOwnPartitionsOffline() throws Exception {
    TopicWire orders = newTopic(2);
    assertThat(writeToBoth(orders)).containsOnly(NONE);
    Files.move(second, folder.resolve("unmounted"));

    clock.advance(Duration.ofSeconds(2));

    eventually().until(() -> writeToBoth(orders).equals(List.of(NONE, KAFKA_STORAGE_ERROR)));
    assertThat(writeToBoth(TopicWire.create(connect(), "later", 2))).containsOnly(NONE);
    assertThat(dirs(admin()).get(second.toString()).error())
        .isInstanceOf(KafkaStorageException.class);
  }

  @Test
  void aFolderThatFailsAtStartLeavesItsPartitionsOfflineAndNotEmpty() throws IOException {
    TopicWire orders = newTopic(2);
    writeToBoth(orders);
    stop();
    Path away = Files.move(second, folder.resolve("away"));
    Files.createFile(second);

    assertThat(writeToBoth(orders.over(connect()))).containsExactly(NONE, KAFKA_STORAGE_ERROR);

    stop();
    Files.delete(second);
    Files.move(away, second);
    assertThat(
            Batch.values(orders.over(connect()).fetch(TopicWire.position(1, 0)).get(0).records()))
        .containsExactly("b");
  }

  @Test
  void aFolderThatIsNotMountedIsNotTakenForANewOneUntilItIsGivenUp() throws IOException {
    TopicWire orders = newTopic(2);
    writeToBoth(orders);
    stop();
    Files.move(second, folder.resolve("away"));

    assertThat(writeToBoth(orders.over(connect()))).containsExactly(NONE, KAFKA_STORAGE_ERROR);
    stop();
    Files.delete(first.resolve("data-folders"));

    assertThat(writeToBoth(orders.over(connect()))).containsOnly(NONE);
  }

  @Test
  void onceTheMetadatasFolderHasVanishedNoChangeIsAcknowledged() throws IOException {
    Wire wire = newTopic(1).wire();

    Files.move(first, folder.resolve("unmounted"));

    assertThat(
            wire.send(TopicWire.creation("later", 1))
                .receive(CreateTopicsResponse.class)
                .topics()
                .get(0)
                .errorCode())
        .isEqualTo(KAFKA_STORAGE_ERROR);
  }

  @Test
  void withoutTheFolderThatHasTheMetadataNothingStarts() {
    broker();
    stop();
    settings.put("log.dirs", second.toString());

    assertThatThrownBy(this::broker)
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("add the folder that has it");
  }
}
