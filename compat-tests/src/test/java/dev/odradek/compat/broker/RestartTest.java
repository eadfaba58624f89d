package dev.odradek.compat.broker;

import static dev.odradek.compat.TopicWire.position;
import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.odradek.compat.Batch;
import dev.odradek.compat.MemberWire;
import dev.odradek.compat.TopicWire;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.CreateTopicsResponse;
import dev.odradek.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import dev.odradek.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestartTest extends OwnBrokerTest {
  private TopicWire afterRestart(TopicWire topic) {
    stop();
    return topic.over(connect());
  }

  @Test
  void theClusterItsTopicsTheirSettingsAndTheirRecordsRemain() {
    TopicWire orders = newTopic(1, "max.message.bytes=200").append("a", "b");
    String clusterId = orders.wire().metadata().clusterId();

    orders = afterRestart(orders);

    assertThat(orders.wire().metadata().clusterId()).isEqualTo(clusterId);
    assertThat(orders.append("c").values()).containsExactly("a", "b", "c");
    assertThat(orders.produce(Batch.of("x".repeat(200))).errorCode()).isEqualTo(MESSAGE_TOO_LARGE);
  }

  @Test
  void aLoweredSizeLimitDoesNotHideWhatWasStored() {
    TopicWire orders = newTopic(1).append("x".repeat(5000));
    settings.put("message.max.bytes", "100");
    disk.dieAfter(0);
    stop();
    disk.dieAfter(Long.MAX_VALUE);

    assertThat(afterRestart(orders).values()).hasSize(1);
  }

  @Test
  void eachLifeHasItsOwnLeaderEpoch() {
    TopicWire orders = afterRestart(newTopic(1).append("a", "b")).append("c");
    int epoch = orders.offsetAt(-1).leaderEpoch();

    assertThat(epoch).isPositive();
    assertThat(orders.offsetAt(-2).leaderEpoch()).isZero();
    assertThat(orders.offsetAt(0).leaderEpoch()).isZero();
    assertThat(orders.fetch(position(0, 0).currentLeaderEpoch(0)).get(0).errorCode())
        .isEqualTo(FENCED_LEADER_EPOCH);
    assertThat(orders.offset(new ListOffsetsPartition().currentLeaderEpoch(0), 7).errorCode())
        .isEqualTo(FENCED_LEADER_EPOCH);
    assertThat(orders.endOfEpoch(epoch - 1, epoch).leaderEpoch()).isZero();
    assertThat(orders.endOfEpoch(epoch - 1, epoch).endOffset()).isEqualTo(2);
    assertThat(orders.endOfEpoch(epoch, epoch).endOffset()).isEqualTo(3);
    assertThat(orders.fetch(position(0, 3).lastFetchedEpoch(0)).get(0).divergingEpoch().endOffset())
        .isEqualTo(2);
  }

  @Test
  void aRetryIsStillRecognisedAndNoProducerIdIsGivenTwice() {
    TopicWire orders = newTopic(1);
    long producer = orders.newProducerId();
    orders.produce(Batch.of("a").from(producer, 0, 0));

    orders = afterRestart(orders);

    assertThat(orders.produce(Batch.of("a").from(producer, 0, 0)).baseOffset()).isZero();
    assertThat(orders.newProducerId()).isGreaterThan(producer);
  }

  @Test
  void aCommitKeepsItsMetadataAndEpochThoughTheOffsetsTopicIsNowToldAnotherSize() {
    TopicWire orders = newTopic(1);
    newMember()
        .commit(
            orders,
            new OffsetCommitRequestPartition()
                .committedOffset(5)
                .committedLeaderEpoch(3)
                .committedMetadata("nöte"));
    settings.put("offsets.topic.num.partitions", "41");

    stop();

    var commit = newMember().committed(orders);
    assertThat(List.of(commit.committedOffset(), commit.committedLeaderEpoch(), commit.metadata()))
        .isEqualTo(List.of(5L, 3, "nöte"));
  }

  @Test
  void aStableGroupCarriesOnWithAStaticMembersLatestId() {
    MemberWire old = newMember().named("pod-0").settleAlone();
    MemberWire reborn = newMember().named("pod-0");
    reborn.startJoin().joined();

    stop();
    old.wire = newMember().wire;
    reborn.wire = old.wire;

    assertThat(reborn.heartbeat()).isEqualTo(NONE);
    assertThat(old.heartbeat()).isEqualTo(FENCED_INSTANCE_ID);
  }

  @Test
  void aGroupWithAVeryLargeAssignmentIsLoaded() {
    MemberWire member = newMember();
    member.startJoin().joined();
    SyncGroupRequest sync = member.syncRequest(member);
    sync.assignments().get(0).assignment(new byte[900_000]);
    member.wire.send(sync).receive(SyncGroupResponse.class);

    stop();

    assertThat(newMember().describe(5).members().get(0).memberAssignment()).hasSize(900_000);
  }

  @Test
  void aDeletedTopicAndItsOffsetsStayGone() {
    TopicWire orders = newTopic(1).append("a");
    newMember().commit(orders, 1);
    orders.delete();

    stop();

    assertThat(newTopic(1).endOffset()).isZero();
    assertThat(newMember().allCommitted().topics()).isEmpty();
    assertThat(newMember().describe(6).errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);
  }

  @Test
  void aFullDiskFailsWritesAndHarmsNothing() {
    TopicWire orders = newTopic(1).append("a");
    MemberWire member = newMember();
    member.commit(orders, 1);

    disk.setFull(true);
    assertThat(orders.produce(Batch.of("lost")).errorCode()).isEqualTo(KAFKA_STORAGE_ERROR);
    assertThat(member.commit(orders, 2)).isEqualTo(NOT_COORDINATOR);
    assertThat(
            connect()
                .send(TopicWire.creation("new", 1))
                .receive(CreateTopicsResponse.class)
                .topics()
                .get(0)
                .errorCode())
        .isEqualTo(KAFKA_STORAGE_ERROR);
    assertThat(orders.values()).containsExactly("a");
    disk.setFull(false);
    orders.append("b");
    disk.setFull(true);
    stop();
    assertThatThrownBy(this::broker)
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("No space left")
        .hasMessageContaining("free space");
    disk.setFull(false);

    assertThat(afterRestart(orders).values()).containsExactly("a", "b");
    assertThat(newMember().committed(orders).committedOffset()).isEqualTo(1);
  }

  @Test
  void dyingAtAnyStepOfAStopOrAStartLosesNothing() {
    TopicWire orders = newTopic(1);
    List<String> stored = new ArrayList<>();
    for (int steps = 0; steps == 0 || disk.isDead(); steps++) {
      disk.dieAfter(Long.MAX_VALUE);
      stored.add("v" + steps);
      orders = afterRestart(orders).append("v" + steps);
      assertThat(orders.values()).isEqualTo(stored);
      assertThat(newMember().committed(orders).committedOffset()).isEqualTo(steps - 1);
      newMember().commit(orders, steps);

      disk.dieAfter(steps);
      stop();
      assertThat(catchThrowable(this::broker))
          .matches(failure -> failure == null || failure instanceof StartupException);
    }
  }

  @Test
  void aPartitionWhoseTopicIdIsDamagedIsSetAsideAndNotDeleted() throws IOException {
    newTopic(1).append("a");
    stop();
    Files.writeString(
        folder.resolve(topic + "-0/partition.metadata"), "version: 0\ntopic_id: " + Uuid.random());

    broker();

    assertThat(folder.resolve("set-aside"))
        .isDirectoryRecursivelyContaining("glob:**/00000000000000000000.log");
  }

  @Test
  void aPartitionWhoseFolderCannotBeMadeHasAStorageErrorUntilItCan() throws IOException {
    Path obstacle = Files.createFile(folder.resolve(topic + "-0"));
    Uuid id =
        connect()
            .send(TopicWire.creation(topic, 1))
            .receive(CreateTopicsResponse.class)
            .topics()
            .get(0)
            .topicId();
    var orders = new TopicWire(connect(), topic, id);
    assertThat(orders.produce(Batch.of("a")).errorCode()).isEqualTo(KAFKA_STORAGE_ERROR);

    Files.delete(obstacle);
    clock.advance(Duration.ofSeconds(1));

    eventually().until(() -> orders.produce(Batch.of("a")).errorCode() == NONE);
  }

  @Test
  void aFolderThatHasLostItsMetadataIsLeftAlone() throws IOException {
    newTopic(1).append("a");
    stop();

    Files.delete(folder.resolve("metadata/journal"));

    assertThatThrownBy(this::broker)
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("metadata/journal");
    assertThat(folder.resolve(topic + "-0/00000000000000000000.log")).isNotEmptyFile();
  }
}
