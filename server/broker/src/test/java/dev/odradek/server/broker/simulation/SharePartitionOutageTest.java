package dev.odradek.server.broker.simulation;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.DescribeShareGroupOffsetsResponse;
import dev.odradek.protocol.message.ShareFetchRequest;
import dev.odradek.protocol.message.ShareFetchResponse;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A partition's leader cannot reach the share coordinator or the store for a while. It has one
 * record.
 */
class SharePartitionOutageTest {
  private static final int LOCK_MS = 500;

  private final EventScheduler scheduler = new EventScheduler(1);
  private SimulatedCluster cluster;
  private Uuid topicId;
  private int partition;
  private int leader;
  private Set<Integer> leaderAndCoordinator;
  private SimulatedConnection connection;
  private int sessionEpoch;

  @BeforeEach
  void writeOneRecord() throws IOException {
    scheduler.hasNoLongDelays = true;
    cluster = new SimulatedCluster(scheduler);
    cluster.start();
    cluster.createInternal(Topic.SHARE_GROUP_STATE);
    ShareGroupWorkload.configure(
        cluster,
        Map.of(
            "share.auto.offset.reset", "earliest",
            "share.delivery.count.limit", "2",
            "share.record.lock.duration.ms", String.valueOf(LOCK_MS)));
    int coordinator =
        cluster.storedMetadata().partition(Topic.SHARE_GROUP_STATE, 0).leaderAndIsr().leader();
    partition = cluster.partitions().get(0).leaderAndIsr().leader() == coordinator ? 1 : 0;
    leader = cluster.partitions().get(partition).leaderAndIsr().leader();
    leaderAndCoordinator = Set.of(leader, coordinator);
    topicId = cluster.storedMetadata().topicId(SimulatedCluster.TOPIC);
    connection = cluster.connect(scheduler.world, leader);
    BatchView batch =
        new BatchBuilder(Compression.NONE).add(scheduler.world.wallMs(), null, new byte[1]).build();
    await(
        connection.send(
            ApiKey.PRODUCE,
            PartitionClients.produceRequest(topicId, partition, batch, -1),
            response -> response));
  }

  private <T> T await(CompletableFuture<T> response) {
    cluster.await("a response", response::isDone);
    return response.join();
  }

  private CompletableFuture<ShareFetchResponse.PartitionData> fetch(
      int maxWaitMs, ShareFetchRequest.AcknowledgementBatch... batches) {
    var named =
        new ShareFetchRequest.FetchPartition()
            .partitionIndex(partition)
            .acknowledgementBatches(List.of(batches));
    return connection.send(
        ApiKey.SHARE_FETCH,
        new ShareFetchRequest()
            .groupId(ShareGroupWorkload.GROUP)
            .memberId("worker")
            .shareSessionEpoch(sessionEpoch++)
            .maxWaitMs(maxWaitMs)
            .maxRecords(1)
            .topics(
                List.of(
                    new ShareFetchRequest.FetchTopic()
                        .topicId(topicId)
                        .partitions(List.of(named)))),
        response ->
            ((ShareFetchResponse) response)
                .responses().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .findAny()
                    .orElseGet(ShareFetchResponse.PartitionData::new));
  }

  private ErrorCode accept() {
    return await(
            fetch(
                0,
                new ShareFetchRequest.AcknowledgementBatch().acknowledgeTypes(List.of((byte) 1))))
        .acknowledgeErrorCode();
  }

  private void letTheLastLockExpireInAnOutage() {
    assertThat(await(fetch(5000)).acquiredRecords()).hasSize(1);
    assertThat(await(fetch(5000)).acquiredRecords().get(0).deliveryCount()).isEqualTo((short) 2);
    cluster.blockedPairs.add(leaderAndCoordinator);
    scheduler.runFor(LOCK_MS + 2000);
  }

  @Test
  void aDeposedLeaderDeliversNothing() {
    assertThat(await(fetch(5000)).acquiredRecords()).hasSize(1);

    cluster.depose(SimulatedCluster.TOPIC, partition);

    assertThat(await(fetch(3 * LOCK_MS)).acquiredRecords()).isEmpty();
  }

  @Test
  void aWaitingFetchGetsItsRecordsSoonAfterTheOutage() {
    cluster.blockedPairs.add(leaderAndCoordinator);
    var response = fetch(20_000);
    scheduler.runFor(2000);
    assertThat(response).isNotDone();

    cluster.blockedPairs.clear();
    scheduler.runFor(3000);

    assertThat(response).isDone();
    assertThat(response.join().acquiredRecords()).hasSize(1);
  }

  @Test
  void aLateAcceptSucceedsOnlyOnceNoOtherLeaderWouldDeliverTheRecord() {
    letTheLastLockExpireInAnOutage();

    assertThat(accept()).isEqualTo(COORDINATOR_NOT_AVAILABLE);

    cluster.blockedPairs.clear();
    scheduler.runFor(2000);
    assertThat(accept()).isEqualTo(NONE);
  }

  @Test
  void aStartOffsetThatMovedInTheOutageIsStoredAfterIt() {
    letTheLastLockExpireInAnOutage();

    cluster.blockedPairs.clear();
    scheduler.runFor(2000);

    var described =
        await(
            connection.send(
                ApiKey.DESCRIBE_SHARE_GROUP_OFFSETS,
                ShareGroupWorkload.describeRequest(SimulatedCluster.TOPIC),
                DescribeShareGroupOffsetsResponse.class::cast));
    assertThat(described.groups().get(0).topics().get(0).partitions().get(partition).startOffset())
        .isEqualTo(1);
  }
}
