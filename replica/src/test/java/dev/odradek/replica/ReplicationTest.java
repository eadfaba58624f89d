package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.odradek.protocol.ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static dev.odradek.replica.read.FetchTarget.NO_HIGH_WATERMARK;
import static dev.odradek.replica.read.FetchTarget.UNKNOWN_HIGH_WATERMARK;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.AppendResult;
import dev.odradek.log.LogResources;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.store.LogDir;
import dev.odradek.log.store.LogManager;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.record.VerificationGuard;
import dev.odradek.replica.read.DelayedFetch;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.FetchParams;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.LogReadResult;
import dev.odradek.replica.read.OffsetLookup;
import dev.odradek.replica.read.ReadPreference;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Broker 1 leads a partition that broker 2 follows. The test plays the follower and the store. */
class ReplicationTest {
  private static final TopicPartition NAME = new TopicPartition("orders", 0);
  private static final Uuid ID = new Uuid(1, 1);

  private final ManualClock clock = new ManualClock();
  private final FaultyDisk disk = new FaultyDisk();
  private final Deque<Runnable> background = new ArrayDeque<>();
  private LogManager logs;
  private ReplicaManager replicas;
  private Partition partition;
  private String minIsr = "2";

  @BeforeEach
  void lead(@TempDir Path directory) throws IOException {
    logs =
        new LogManager(
            new LogResources(new OpenFileCache(disk, 16), clock, background::add),
            List.of(new LogDir(disk, directory, false)));
    var defaults = new TopicConfig(BrokerConfigLayers.atStart(Map.of()));
    replicas =
        new ReplicaManager(
            new ReplicaConfig(1, 10_000, () -> defaults, () -> Long.MAX_VALUE), logs, clock);
    setLeader(1, 0, 1, 2);
    partition = replicas.find(NAME);
  }

  @AfterEach
  void close() throws IOException {
    logs.close(OptionalLong.empty());
    assertThat(clock.pendingTimers()).isZero();
  }

  private void setLeader(int leader, int epoch, Integer... isr) {
    var partitionRegistration =
        new PartitionRegistration(
            0,
            List.of(1, 2),
            new LeaderAndIsr(leader, epoch, List.of(isr), List.of(), Map.of()),
            0);
    var topic =
        new Topic(
            NAME.topic(),
            ID,
            List.of(partitionRegistration),
            Map.of("min.insync.replicas", minIsr),
            0);
    replicas.onChange(
        new ClusterSnapshot(
            "",
            1,
            new TreeMap<>(
                Map.of(2, new BrokerRegistration(2, List.of(), Map.of(), null, ID, 0, false))),
            Map.of(NAME.topic(), topic),
            Map.of(ID, topic),
            Map.of(),
            Map.of(),
            Map.of(),
            SecuritySnapshot.EMPTY,
            FeatureLevels.NONE));
  }

  /** Produces the first batch of producer 7, so every call after the first is a retry. */
  private CompletableFuture<ErrorCode> produce() {
    BatchView batch = new BatchBuilder(Compression.NONE).add(1, null, new byte[1]).build();
    batch.buffer().setLong(43, 7).setShort(51, 0).setInt(53, 0);
    AppendResult appended =
        partition.append(batch, VerificationGuard.UNVERIFIED, partition.leaderEpoch(), true);
    return appended.error() == NONE
        ? partition
            .replicationWait(partition.leaderEpoch(), 1000)
            .whenCommitted(appended.nextOffset())
        : completedFuture(appended.error());
  }

  private CompletableFuture<LogReadResult> fetch(int replicaId, long offset, int maxWaitMs) {
    return fetch(replicaId, offset, maxWaitMs, NO_HIGH_WATERMARK, ReadPreference.ANY_REPLICA);
  }

  private CompletableFuture<LogReadResult> followerFetch(long offset, long highWatermark) {
    return fetch(2, offset, 1000, highWatermark, ReadPreference.LEADER_ONLY);
  }

  private CompletableFuture<LogReadResult> fetch(
      int replicaId, long offset, int maxWaitMs, long highWatermark, ReadPreference preference) {
    var target =
        new FetchTarget(NAME, ID, offset, 1000, Partition.ANY_EPOCH, -1, -1, highWatermark);
    return new DelayedFetch(
            replicas,
            List.of(target),
            new FetchParams(
                replicaId,
                0,
                FetchIsolation.of(replicaId < 0, (byte) 0),
                preference,
                1,
                1000,
                maxWaitMs,
                Set.of()),
            Runnable::run)
        .start(clock)
        .thenApply(
            all -> {
              all.get(0).records().release();
              return all.get(0);
            });
  }

  private void runBackground() {
    while (!background.isEmpty()) {
      background.remove().run();
    }
  }

  private long endOffset() {
    return partition.log().view().logEndOffset();
  }

  @Test
  void aWriteAndItsRetryAreAcknowledgedAndReadableOnlyOnceTheFollowerHasIt() {
    var consumer = fetch(-1, 0, 1000);
    var writes = List.of(produce(), produce());
    assertThat(fetch(2, 0, 0).join().records().sizeBytes()).isPositive();
    assertThat(writes).noneMatch(CompletableFuture::isDone);
    assertThat(consumer).isNotDone();

    fetch(2, 1, 0);

    assertThat(writes).allMatch(write -> write.getNow(null) == NONE);
    assertThat(consumer.getNow(null).records().sizeBytes()).isPositive();
    assertThat(endOffset()).isEqualTo(1);
  }

  @Test
  void aFetchThatDivergesIsNoProgress() {
    setLeader(1, 2, 1, 2);
    var write = produce();

    var diverged = new FetchTarget(NAME, ID, 1, 1000, 2, 1, 0, NO_HIGH_WATERMARK);
    var response =
        new DelayedFetch(
                replicas,
                List.of(diverged),
                new FetchParams(
                    2, 0, FetchIsolation.LOG_END, ReadPreference.LEADER_ONLY, 1, 1000, 0, Set.of()),
                Runnable::run)
            .start(clock);

    assertThat(response.join().get(0).divergingEpoch().endOffset()).isZero();
    assertThat(write).isNotDone();
    fetch(2, 1, 0);
  }

  @Test
  void aConfirmedShrinkToTheLeaderAloneCommitsWithoutAFetchOnceTheLogIsFlushed() {
    minIsr = "1";
    setLeader(1, 0, 1, 2);
    var write = produce();

    setLeader(1, 0, 1);
    assertThat(write).isNotDone();
    runBackground();

    assertThat(write).isCompletedWithValue(NONE);
  }

  @Test
  void theLastReplicaInSyncAcknowledgesAndShowsOnlyWhatSurvivesAPowerCut() throws IOException {
    minIsr = "1";
    setLeader(1, 0, 1);
    var write = produce();
    assertThat(write).isNotDone();
    assertThat(partition.log().view().highWatermark()).isZero();

    runBackground();
    logs.closeWithoutFlush();
    disk.losePower();

    assertThat(write).isCompletedWithValue(NONE);
    assertThat(partition.log().dir().path().resolve("0".repeat(20) + ".log")).isNotEmptyFile();
  }

  @Test
  void aLeaderWhoseFsyncFailsAcknowledgesNeitherTheWriteNorItsRetry() {
    minIsr = "1";
    setLeader(1, 0, 1);
    disk.failNextFsyncOf(".log");

    var write = produce();
    runBackground();
    var retry = produce();
    runBackground();

    assertThat(List.of(write, retry)).allMatch(each -> each.getNow(NONE) != NONE);
    assertThat(replicas.errorForMissing(NAME)).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
  }

  @Test
  void withTooFewReplicasNothingIsAppended() {
    setLeader(1, 0, 1);

    assertThat(produce()).isCompletedWithValue(NOT_ENOUGH_REPLICAS);
    assertThat(endOffset()).isZero();
  }

  @Test
  void aWriteThatLosesItsReplicasOrTimesOutCanBeRetriedWithoutADuplicate() {
    var first = produce();
    setLeader(1, 0, 1);
    assertThat(first).isCompletedWithValue(NOT_ENOUGH_REPLICAS_AFTER_APPEND);

    setLeader(1, 0, 1, 2);
    var second = produce();
    clock.advance(Duration.ofSeconds(1));

    assertThat(second).isCompletedWithValue(REQUEST_TIMED_OUT);
    assertThat(endOffset()).isEqualTo(1);
  }

  @Test
  void aConsumerBetweenTheHighWatermarkAndTheEndIsInRange() {
    produce();

    assertThat(fetch(-1, 1, 0).join().error()).isEqualTo(NONE);
    assertThat(fetch(-1, 2, 0).join().error()).isEqualTo(OFFSET_OUT_OF_RANGE);
    fetch(2, 1, 0);
  }

  @Test
  void losingTheLeadershipEndsEveryWaitAndNeverSaysOutOfRange() {
    var write = produce();
    var consumer = fetch(-1, 0, 1000);

    setLeader(2, 1, 1, 2);

    assertThat(write).isCompletedWithValue(NOT_LEADER_OR_FOLLOWER);
    assertThat(consumer.getNow(null).error()).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    assertThat(fetch(-1, 99, 0).join().error()).isEqualTo(NOT_LEADER_OR_FOLLOWER);
  }

  @Test
  void aNewLeaderShowsNoEndUntilItsHighWatermarkReachesItsEpoch() {
    produce();
    setLeader(1, 1, 1, 2);
    assertThat(
            OffsetLookup.find(partition, OffsetLookup.LATEST, 1, FetchIsolation.HIGH_WATERMARK)
                .error())
        .isEqualTo(OFFSET_NOT_AVAILABLE);

    fetch(2, 1, 0);

    assertThat(
            OffsetLookup.find(partition, OffsetLookup.LATEST, 1, FetchIsolation.HIGH_WATERMARK)
                .offset())
        .isEqualTo(1);
  }

  @Test
  void aMovedHighWatermarkEndsTheWaitOnlyOfAFollowerThatReportsItsOwn() {
    produce();
    setLeader(1, 0, 1); // Too few replicas are in sync, so the high watermark stays at 0.
    var reporting = followerFetch(1, 0);
    var silent = followerFetch(1, NO_HIGH_WATERMARK);
    assertThat(reporting).isNotDone();

    setLeader(1, 0, 1, 2);
    var upToDate = followerFetch(1, 1);

    assertThat(reporting.getNow(null).highWatermark()).isEqualTo(1);
    assertThat(List.of(silent, upToDate)).noneMatch(CompletableFuture::isDone);
    clock.advance(Duration.ofSeconds(1));
  }

  @Test
  void aFollowerThatHasYetToHearFromThisLeaderDoesNotWait() {
    assertThat(followerFetch(0, UNKNOWN_HIGH_WATERMARK)).isDone();
  }

  @Test
  void aConsumerIsSentAtOnceToAPreferredFollowerButOnlyToOneThatServesConsumers() {
    var inRackOfFollower = new ReadPreference(true, true, Set.of(2));
    produce();
    fetch(2, 1, 0);
    LogReadResult served = fetch(-1, 0, 0, NO_HIGH_WATERMARK, inRackOfFollower).join();

    followerFetch(1, 0);
    LogReadResult sent = fetch(-1, 0, 1000, NO_HIGH_WATERMARK, inRackOfFollower).getNow(null);

    assertThat(List.of(served.preferredReadReplica(), sent.preferredReadReplica()))
        .containsExactly(-1, 2);
    assertThat(served.records().sizeBytes()).isPositive();
    assertThat(sent.records().sizeBytes()).isZero();
    assertThat(sent.highWatermark()).isEqualTo(1);
  }
}
