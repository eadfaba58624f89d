package dev.odradek.integration.broker;

import static dev.odradek.compat.WireTopic.position;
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

import dev.odradek.compat.TestBatch;
import dev.odradek.compat.WireClassicMember;
import dev.odradek.compat.WireTopic;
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

class RestartTest extends OwnBrokerTestBase {
  private WireTopic afterRestart(WireTopic topic) {
    stop();
    return topic.over(connect());
  }

  @Test
  void theClusterItsTopicsTheirConfigsAndTheirRecordsRemain() {
    WireTopic orders = newTopic(1, "max.message.bytes=200").append("a", "b");
    String clusterId = orders.wire().metadata().clusterId();

    orders = afterRestart(orders);

    assertThat(orders.wire().metadata().clusterId()).isEqualTo(clusterId);
    assertThat(orders.append("c").values()).containsExactly("a", "b", "c");
    assertThat(orders.produce(TestBatch.of("x".repeat(200))).errorCode())
        .isEqualTo(MESSAGE_TOO_LARGE);
  }

  @Test
  void aLoweredSizeLimitDoesNotHideWhatWasStored() {
    WireTopic orders = newTopic(1).append("x".repeat(5000));
    config.put("message.max.bytes", "100");
    disk.crashAfter(0);
    stop();
    disk.crashAfter(Long.MAX_VALUE);

    assertThat(afterRestart(orders).values()).hasSize(1);
  }

  @Test
  void aRestartBumpsTheLeaderEpoch() {
    WireTopic orders = afterRestart(newTopic(1).append("a", "b")).append("c");
    int epoch = orders.offsetAt(-1).leaderEpoch();

    assertThat(epoch).isPositive();
    assertThat(orders.offsetAt(-2).leaderEpoch()).isZero();
    assertThat(orders.offsetAt(0).leaderEpoch()).isZero();
    assertThat(orders.fetch(position(0, 0).currentLeaderEpoch(0)).get(0).errorCode())
        .isEqualTo(FENCED_LEADER_EPOCH);
    assertThat(orders.offset(new ListOffsetsPartition().currentLeaderEpoch(0), 7).errorCode())
        .isEqualTo(FENCED_LEADER_EPOCH);
    assertThat(orders.endOffsetForEpoch(epoch - 1, epoch).leaderEpoch()).isZero();
    assertThat(orders.endOffsetForEpoch(epoch - 1, epoch).endOffset()).isEqualTo(2);
    assertThat(orders.endOffsetForEpoch(epoch, epoch).endOffset()).isEqualTo(3);
    assertThat(orders.fetch(position(0, 3).lastFetchedEpoch(0)).get(0).divergingEpoch().endOffset())
        .isEqualTo(2);
  }

  @Test
  void aRetryIsStillRecognisedAndNoProducerIdIsGivenTwice() {
    WireTopic orders = newTopic(1);
    long producer = orders.newProducerId();
    orders.produce(TestBatch.of("a").withProducer(producer, 0, 0));

    orders = afterRestart(orders);

    assertThat(orders.produce(TestBatch.of("a").withProducer(producer, 0, 0)).baseOffset())
        .isZero();
    assertThat(orders.newProducerId()).isGreaterThan(producer);
  }

  @Test
  void aCommitSurvivesAChangeOfTheOffsetsTopicsConfiguredPartitionCount() {
    WireTopic orders = newTopic(1);
    newMember()
        .commit(
            orders,
            new OffsetCommitRequestPartition()
                .committedOffset(5)
                .committedLeaderEpoch(3)
                .committedMetadata("nöte"));
    config.put("offsets.topic.num.partitions", "41");

    stop();

    var commit = newMember().committed(orders);
    assertThat(List.of(commit.committedOffset(), commit.committedLeaderEpoch(), commit.metadata()))
        .isEqualTo(List.of(5L, 3, "nöte"));
  }

  @Test
  void aStableGroupCarriesOnWithAStaticMembersLatestId() {
    WireClassicMember old = newMember().withInstanceId("pod-0").formStableGroup();
    WireClassicMember restarted = newMember().withInstanceId("pod-0");
    restarted.startJoin().receiveJoinResponse();

    stop();
    old.wire = newMember().wire;
    restarted.wire = old.wire;

    assertThat(restarted.heartbeat()).isEqualTo(NONE);
    assertThat(old.heartbeat()).isEqualTo(FENCED_INSTANCE_ID);
  }

  @Test
  void aGroupWithAVeryLargeAssignmentIsLoaded() {
    WireClassicMember member = newMember();
    member.startJoin().receiveJoinResponse();
    SyncGroupRequest sync = member.syncRequest(member);
    sync.assignments().get(0).assignment(new byte[900_000]);
    member.wire.send(sync).receive(SyncGroupResponse.class);

    stop();

    assertThat(newMember().describe(5).members().get(0).memberAssignment()).hasSize(900_000);
  }

  @Test
  void aDeletedTopicAndItsOffsetsStayGone() {
    WireTopic orders = newTopic(1).append("a");
    newMember().commit(orders, 1);
    orders.delete();

    stop();

    assertThat(newTopic(1).endOffset()).isZero();
    assertThat(newMember().allCommitted().topics()).isEmpty();
    assertThat(newMember().describe(6).errorCode()).isEqualTo(GROUP_ID_NOT_FOUND);
  }

  @Test
  void aFullDiskFailsWritesAndHarmsNothing() {
    WireTopic orders = newTopic(1).append("a");
    WireClassicMember member = newMember();
    member.commit(orders, 1);

    disk.setFull(true);
    assertThat(orders.produce(TestBatch.of("lost")).errorCode()).isEqualTo(KAFKA_STORAGE_ERROR);
    assertThat(member.commit(orders, 2)).isEqualTo(NOT_COORDINATOR);
    assertThat(
            connect()
                .send(WireTopic.createRequest("new", 1))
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
    WireTopic orders = newTopic(1);
    List<String> stored = new ArrayList<>();
    for (int steps = 0; steps == 0 || disk.hasCrashed(); steps++) {
      disk.crashAfter(Long.MAX_VALUE);
      stored.add("v" + steps);
      orders = afterRestart(orders).append("v" + steps);
      assertThat(orders.values()).isEqualTo(stored);
      assertThat(newMember().committed(orders).committedOffset()).isEqualTo(steps - 1);
      newMember().commit(orders, steps);

      disk.crashAfter(steps);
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
        dir.resolve(topic + "-0/partition.metadata"), "version: 0\ntopic_id: " + Uuid.random());

    broker();

    assertThat(dir.resolve("set-aside"))
        .isDirectoryRecursivelyContaining("glob:**/00000000000000000000.log");
  }

  @Test
  void aPartitionWhoseDirCannotBeMadeHasAStorageErrorUntilItCan() throws IOException {
    Path obstacle = Files.createFile(dir.resolve(topic + "-0"));
    Uuid id =
        connect()
            .send(WireTopic.createRequest(topic, 1))
            .receive(CreateTopicsResponse.class)
            .topics()
            .get(0)
            .topicId();
    var orders = new WireTopic(connect(), topic, id);
    assertThat(orders.produce(TestBatch.of("a")).errorCode()).isEqualTo(KAFKA_STORAGE_ERROR);

    Files.delete(obstacle);
    clock.advance(Duration.ofSeconds(1));

    eventually().until(() -> orders.produce(TestBatch.of("a")).errorCode() == NONE);
  }

  @Test
  void aLogDirThatHasLostItsMetadataIsLeftAlone() throws IOException {
    newTopic(1).append("a");
    stop();

    Files.delete(dir.resolve("metadata/journal"));

    assertThatThrownBy(this::broker)
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("metadata/journal");
    assertThat(dir.resolve(topic + "-0/00000000000000000000.log")).isNotEmptyFile();
  }
}
