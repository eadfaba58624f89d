package dev.odradek.compat.cluster;

import static dev.odradek.protocol.ErrorCode.LEADER_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.odradek.compat.Batch;
import dev.odradek.compat.MemberWire;
import dev.odradek.compat.Settings;
import dev.odradek.compat.TopicWire;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ProduceResponse;
import dev.odradek.server.Broker;
import dev.odradek.server.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.ElectionNotNeededException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.NoReassignmentInProgressException;
import org.apache.kafka.common.errors.PreferredLeaderNotAvailableException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three brokers that share a local store. */
class OperationsInAClusterTest extends ClusterTest {
  private LocalCluster cluster;

  private void startCluster(int size) {
    settings.put("log.dirs", folder.toString());
    cluster = LocalCluster.start(settings, size);
    cluster.brokers().forEach(broker -> brokers.put(broker.id(), broker));
  }

  @AfterEach
  void stopCluster() throws Exception {
    closeAll();
    cluster.close();
  }

  @Override
  void start(int id) {
    brokers.put(id, cluster.start(id));
  }

  @Override
  void stop(int id) {
    cluster.stop(id);
    brokers.remove(id);
  }

  @Override
  Path folderOf(int id) {
    return folder.resolve("broker-" + id);
  }

  private Optional<Throwable> elect(ElectionType type) throws Exception {
    return admin().electLeaders(type, Set.of(first)).partitions().get().get(first);
  }

  private KafkaFuture<Void> move(Admin admin, Integer... target) {
    return admin
        .alterPartitionReassignments(
            Map.of(
                first,
                target.length == 0
                    ? Optional.empty()
                    : Optional.of(new NewPartitionReassignment(List.of(target)))))
        .all();
  }

  @Test
  void aStoppingLeaderHandsOverAndIsElectedBackWhenItIsInSync() throws Exception {
    startCluster(3);
    TopicWire orders = newTopicOn(List.of(1, 2, 3)).append("a");

    stop(1);
    assertThat(partition().leaderId()).as("as soon as it has stopped").isEqualTo(2);
    atLeader(2, orders).append("b");
    assertThat(elect(ElectionType.PREFERRED))
        .containsInstanceOf(PreferredLeaderNotAvailableException.class);
    start(1);
    awaitIsr(1, 2, 3);

    assertThat(elect(ElectionType.PREFERRED)).isEmpty();
    assertThat(atLeader(1, orders).values()).containsExactly("a", "b");
    assertThat(elect(ElectionType.PREFERRED)).containsInstanceOf(ElectionNotNeededException.class);
  }

  @Test
  void leadershipGoesBackToThePreferredReplicaByItself() {
    settings.put("leader.imbalance.check.interval.seconds", "1");
    startCluster(2);
    newTopicOn(List.of(1, 2));

    stop(1);
    start(1);

    eventually().until(() -> partition().leaderId() == 1 && partition().leaderEpoch() == 2);
  }

  @Test
  void aFollowerSendsClientsToTheLeaderByNameAndAddress() {
    startCluster(2);
    TopicWire astray = newTopicOn(List.of(2, 1)).over(connect(1));

    var produced =
        astray.wire().send(astray.produceRequest(Batch.of("a"))).receive(ProduceResponse.class);
    var fetched =
        astray
            .wire()
            .send(astray.fetchRequest(TopicWire.position(0, 0)))
            .receive(FetchResponse.class);

    assertThat(produced.responses().get(0).partitionResponses().get(0).currentLeader().leaderId())
        .isEqualTo(2);
    assertThat(TopicWire.partitionsOf(fetched).get(0).currentLeader().leaderId()).isEqualTo(2);
    assertThat(
            List.of(produced.nodeEndpoints().get(0).port(), fetched.nodeEndpoints().get(0).port()))
        .containsOnly(brokers.get(2).port());
  }

  @Test
  void belowTheMinimumNothingIsCommittedButWhatWasStaysReadableThroughARestart() {
    startCluster(2);
    TopicWire orders = newTopicOn(List.of(1, 2), "min.insync.replicas=2").append("a");

    stop(2);
    assertThat(orders.produce(Batch.of("refused")).errorCode()).isEqualTo(NOT_ENOUGH_REPLICAS);
    stop(1);
    start(1);
    orders = atLeader(1, orders);
    assertThat(orders.produce(orders.produceRequest(Batch.of("b")).acks((short) 1), 9).errorCode())
        .isEqualTo(NONE);
    assertThat(orders.values()).containsExactly("a");

    start(2);
    TopicWire reader = orders;
    eventually().until(() -> reader.values().equals(List.of("a", "b")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPartitionWithNoSafeReplicaStaysOfflineUntilALossIsAccepted(boolean bySetting)
      throws Exception {
    startCluster(3);
    TopicWire orders = newTopicOn(List.of(1, 2)).append("a");
    stop(2);
    orders.append("lost");
    stop(1);
    start(2);
    assertThat(List.of(partition().errorCode(), partition().leaderId()))
        .containsExactly(LEADER_NOT_AVAILABLE, -1);

    if (bySetting) {
      Settings.ofTopic(admin(), topic).set("unclean.leader.election.enable=true");
    } else {
      assertThat(elect(ElectionType.UNCLEAN)).isEmpty();
    }
    atLeader(2, orders).append("b");
    start(1);
    awaitIsr(1, 2);
    stop(2);

    assertThat(atLeader(1, orders).values()).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"leader", "follower"})
  void aThrottledMoveIsListedCanBeCancelledAndEndsOnceItIsLetGo(String side) throws Exception {
    startCluster(3);
    TopicWire orders = newTopicOn(List.of(1, 2), side + ".replication.throttled.replicas=0:1,0:3");
    IntStream.range(0, 4).forEach(i -> orders.append("x".repeat(900_000)));
    Admin admin = admin();
    Settings throttle =
        Settings.ofBroker(admin, side.equals("leader") ? "1" : "3")
            .set(side + ".replication.throttled.rate=1");

    move(admin, 3, 2).get();
    eventually().until(() -> Files.exists(partitionFolder(3).resolve("00000000000000000000.log")));
    orders.append("those in sync are not held back");
    PartitionReassignment listed =
        admin.listPartitionReassignments().reassignments().get().get(first);
    assertThat(List.of(listed.addingReplicas(), listed.removingReplicas()))
        .containsExactly(List.of(3), List.of(1));
    move(admin).get();
    eventually().until(() -> !Files.exists(partitionFolder(3)));
    assertThat(partition().replicaNodes()).containsExactlyInAnyOrder(1, 2);

    move(admin, 3, 2).get();
    throttle.change(AlterConfigOp.OpType.DELETE, side + ".replication.throttled.rate");
    assertThat(atLeader(3, orders).values()).hasSize(5);
    eventually().until(() -> !Files.exists(partitionFolder(1)));
    for (int id : brokers.keySet()) {
      assertThat(described(id, topic).partitions().get(0).leaderEpoch())
          .as("on broker %d", id)
          .isEqualTo(2);
    }
  }

  @Test
  void aMoveThatCannotBeGetsKafkasError() {
    startCluster(2);
    newTopicOn(List.of(1));
    Admin admin = admin();

    assertThatThrownBy(move(admin, 1, 9)::get)
        .hasCauseInstanceOf(InvalidReplicaAssignmentException.class);
    assertThatThrownBy(move(admin, 2, 2)::get)
        .hasCauseInstanceOf(InvalidReplicaAssignmentException.class);
    assertThatThrownBy(move(admin)::get)
        .hasCauseInstanceOf(NoReassignmentInProgressException.class);
  }

  @Test
  void aStartInsideABatchSurvivesAFailoverAndANewReplicaCopiesFromIt() throws Exception {
    startCluster(3);
    TopicWire orders = newTopicOn(List.of(1, 2));
    orders.produce(Batch.of("a", "b", "c"));

    assertThat(orders.deleteRecordsBefore(2, 2).errorCode()).isEqualTo(NONE);
    stop(1);
    assertThat(atLeader(2, orders).offsetAt(-2).offset()).isEqualTo(2);
    move(admin(), 3).get();

    TopicWire moved = atLeader(3, orders);
    assertThat(List.of(moved.offsetAt(-2).offset(), moved.endOffset())).containsExactly(2L, 3L);
    assertThat(Batch.values(moved.fetch(TopicWire.position(0, 2)).get(0).records())).endsWith("c");
    start(1);
    eventually().until(() -> !Files.exists(partitionFolder(1)));
  }

  @Test
  void aTombstoneStaysUntilTheReplicaThatMissedItIsBack() {
    settings.put("log.cleaner.backoff.ms", "10");
    startCluster(3);
    TopicWire orders =
        newTopicOn(
            List.of(1, 2, 3),
            "cleanup.policy=compact",
            "max.compaction.lag.ms=1",
            "delete.retention.ms=0");
    orders.produce(Batch.keyed(Compression.NONE, System.currentTimeMillis(), "gone=1"));
    stop(3);

    orders.produce(Batch.keyed(Compression.NONE, System.currentTimeMillis(), "gone"));
    for (int pass = 0; pass < 3; pass++) {
      orders.produce(
          Batch.keyed(Compression.NONE, System.currentTimeMillis(), "k=old", "k=" + pass));
      List<String> compacted = List.of("gone", "k=" + pass);
      eventually().until(() -> orders.keyedRecords().equals(compacted));
    }
    stop(1);
    assertThat(atLeader(2, orders).keyedRecords()).contains("gone");
    start(3);
    start(1);
    awaitIsr(1, 2, 3);
    TopicWire second = atLeader(2, orders);
    eventually().until(() -> second.keyedRecords().equals(List.of("k=2")));
    stop(1);
    stop(2);

    TopicWire returned = atLeader(3, orders);
    eventually().until(() -> !returned.keyedRecords().contains("gone=1"));
  }

  @Test
  void theOffsetsTopicGainsReplicasAsBrokersJoinAndItsGroupsFailOver() throws Exception {
    startCluster(1);
    TopicWire orders = newTopic(1);
    MemberWire member = newMember().settleAlone();
    member.commit(orders, 42);

    start(2);
    start(3);
    eventually()
        .until(
            () ->
                described(1, "__consumer_offsets").partitions().stream()
                    .allMatch(each -> each.isrNodes().size() == 3));
    stop(1);

    assertThat(
            admin()
                .listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(first)
                .offset())
        .isEqualTo(42);
    member.wire = connect(new MemberWire(connect(), group).coordinator().nodeId());
    assertThat(member.heartbeat()).isEqualTo(NONE);
  }

  @Test
  void aReplicaWhoseFolderFailsLeavesTheLeadershipToAnother() throws IOException {
    startCluster(2);
    TopicWire orders = newTopicOn(List.of(1, 2)).append("a");

    Files.move(folderOf(1), folder.resolve("unmounted"));

    assertThat(atLeader(2, orders).append("b").values()).containsExactly("a", "b");
    assertThat(partition().isrNodes()).containsExactly(2);
  }

  @Test
  void allBrokersOfAProcessAreStillInSyncAfterItRestarts() {
    startCluster(3);
    TopicWire orders = newTopicOn(List.of(2, 3, 1)).append("a");
    cluster.close();
    assertThatThrownBy(() -> Broker.start(settings)).hasMessageContaining("Add --brokers");

    startCluster(3);

    assertThat(partition().isrNodes()).hasSize(3);
    assertThat(atLeader(2, orders).values()).containsExactly("a");
  }
}
