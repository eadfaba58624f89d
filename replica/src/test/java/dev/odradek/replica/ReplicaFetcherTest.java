package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.odradek.replica.read.FetchTarget.NO_HIGH_WATERMARK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogResources;
import dev.odradek.log.LogView;
import dev.odradek.log.file.OpenFileCache;
import dev.odradek.log.store.LogDir;
import dev.odradek.log.store.LogManager;
import dev.odradek.metadata.cluster.BrokerRegistration;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.FeatureLevels;
import dev.odradek.metadata.cluster.LeaderAndIsr;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.interbroker.InterBrokerClient;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import dev.odradek.replica.fetcher.ReplicaFetcherConfig;
import dev.odradek.replica.fetcher.ReplicaFetcherManager;
import dev.odradek.replica.read.DelayedFetch;
import dev.odradek.replica.read.FetchIsolation;
import dev.odradek.replica.read.FetchParams;
import dev.odradek.replica.read.FetchTarget;
import dev.odradek.replica.read.LogReadResult;
import dev.odradek.replica.read.ReadPreference;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Broker 1 follows broker 2, whose responses the test supplies. */
class ReplicaFetcherTest {
  private static final Uuid ID = new Uuid(1, 1);

  private record PendingFetch(FetchRequest request, Consumer<Message> responder) {}

  private final ManualClock clock = new ManualClock();
  private final Deque<PendingFetch> fetches = new ArrayDeque<>();
  private final Deque<Runnable> repairs = new ArrayDeque<>();
  private final FaultyDisk disk = new FaultyDisk();
  private Map<String, String> topicConfigs = Map.of();
  private boolean offersFollowerReads;
  private LogManager logs;
  private ReplicaManager replicas;
  private ReplicaFetcherManager fetchers;

  private final class Leader implements InterBrokerClient.BrokerConnection {
    @Override
    public <R> CompletableFuture<R> send(ApiKey key, Message request, Function<Message, R> reader) {
      var result = new CompletableFuture<R>();
      if (request instanceof FetchRequest fetch) {
        fetches.add(new PendingFetch(fetch, response -> result.complete(reader.apply(response))));
      }
      return result;
    }

    @Override
    public CompletableFuture<InterBrokerClient.CloseReason> whenClosed() {
      return new CompletableFuture<>();
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void follow(@TempDir Path directory) throws IOException {
    logs =
        new LogManager(
            new LogResources(new OpenFileCache(disk, 16), clock, Runnable::run),
            List.of(new LogDir(new LocalDisk(), directory, false)));
    var defaults = new TopicConfig(BrokerConfigLayers.atStart(Map.of()));
    replicas =
        new ReplicaManager(new ReplicaConfig(1, 10_000, () -> defaults, () -> 1), logs, clock);
    fetchers =
        new ReplicaFetcherManager(
            new ReplicaFetcherConfig(
                1, "A", 500, 1, 1000, 1000, 30_000, offersFollowerReads, () -> 1),
            replicas,
            (host, port) -> new Leader(),
            clock,
            repairs::add);
    setLeader(2, 5);
  }

  @AfterEach
  void close() throws IOException {
    fetchers.close();
    logs.close(OptionalLong.empty());
    assertThat(clock.pendingTimers()).isZero();
  }

  private void setLeader(int leader, int epoch) {
    var partitionRegistration =
        new PartitionRegistration(
            0,
            List.of(1, 2),
            new LeaderAndIsr(leader, epoch, List.of(1, 2), List.of(), Map.of()),
            epoch);
    var topic = new Topic("orders", ID, List.of(partitionRegistration), topicConfigs, 0);
    SortedMap<Integer, BrokerRegistration> brokers = new TreeMap<>();
    partitionRegistration
        .replicas()
        .forEach(
            id ->
                brokers.put(
                    id,
                    new BrokerRegistration(
                        id, List.of(new Endpoint("A", "host", id)), Map.of(), null, ID, 0, false)));
    var snapshot =
        new ClusterSnapshot(
            "",
            1,
            brokers,
            Map.of("orders", topic),
            Map.of(ID, topic),
            Map.of(),
            Map.of(),
            Map.of(),
            SecuritySnapshot.EMPTY,
            FeatureLevels.NONE);
    replicas.onChange(snapshot);
    fetchers.onChange(snapshot);
  }

  private Partition partition() {
    return replicas.find(new TopicPartition("orders", 0));
  }

  private LogView log() {
    return partition().log().view();
  }

  private FetchPartition requested() {
    return fetches.element().request().topics().get(0).partitions().get(0);
  }

  private void respond(PartitionData data) {
    fetches
        .remove()
        .responder()
        .accept(
            new FetchResponse()
                .responses(
                    List.of(
                        new FetchResponse.FetchableTopicResponse()
                            .topicId(ID)
                            .partitions(List.of(data)))));
  }

  /** Returns a response with one record for each given leader epoch, from offset 0. */
  private static PartitionData records(int... epochs) {
    ByteBuf bytes = Unpooled.buffer();
    for (int offset = 0; offset < epochs.length; offset++) {
      BatchView batch = new BatchBuilder(Compression.NONE).add(1, null, new byte[1]).build();
      batch.assignOffsetAndEpoch(offset, epochs[offset]);
      bytes.writeBytes(batch.bytes());
    }
    return new PartitionData().records(new BufferedRecords(bytes));
  }

  private static PartitionData diverging(int epoch, long endOffset) {
    return new PartitionData()
        .highWatermark(99)
        .divergingEpoch(new FetchResponse.EpochEndOffset().epoch(epoch).endOffset(endOffset));
  }

  @Test
  void aFollowerTruncatesByEpochUntilBothLogsShareOneAndTakesNoHighWatermarkMeanwhile() {
    respond(records(1, 1, 1, 3, 3));

    respond(diverging(2, 4));
    repairs.remove().run();
    assertThat(List.of(requested().fetchOffset(), requested().lastFetchedEpoch()))
        .containsExactly(3L, 1);
    respond(diverging(1, 2));
    repairs.remove().run();

    assertThat(requested().fetchOffset()).isEqualTo(2);
    assertThat(log().highWatermark()).isZero();
  }

  @Test
  void anEpochInWhichItLedAndWroteNothingLeavesNoTraceOnWhatItThenCopies() {
    setLeader(1, 6);
    fetches.clear();
    setLeader(2, 7);

    respond(records(5, 7));

    assertThat(partition().log().epochForOffset(0)).isEqualTo(5);
    assertThat(partition().log().endOffsetForEpoch(5).endOffset()).isEqualTo(1);
  }

  @Test
  void aFollowerBehindTheLeadersLogStartRestartsItsLogThere() {
    respond(records(1));

    respond(new PartitionData().errorCode(OFFSET_OUT_OF_RANGE).logStartOffset(50));
    repairs.remove().run();

    assertThat(List.of(log().logStartOffset(), log().highWatermark(), requested().fetchOffset()))
        .containsOnly(50L);
  }

  @Test
  void aCorruptBatchOrOneOfALaterEpochIsRejectedAndFetchedAgainAfterABackoff() {
    PartitionData damaged = records(5);
    ((BufferedRecords) damaged.records()).buffer().setByte(BatchView.HEADER_BYTES + 2, 99);

    for (PartitionData bad : List.of(damaged, records(6))) {
      respond(bad);
      assertThat(fetches).isEmpty();
      clock.advance(Duration.ofMillis(10));
      assertThat(requested().fetchOffset()).isZero();
    }
  }

  @Test
  void whatLiesBelowTheLeadersStartIsHiddenBeforeAnythingCountsAsCommitted() {
    respond(records(1, 1));

    respond(records().logStartOffset(2).highWatermark(2));
    assertThat(log().highWatermark()).isZero();
    repairs.remove().run();

    assertThat(List.of(log().logStartOffset(), log().highWatermark())).containsOnly(2L);
  }

  @Test
  void aLateResponseOnAnAbandonedConnectionTruncatesNothing() {
    respond(records(1, 1));
    PendingFetch late = fetches.remove();
    fetchers.close();
    setLeader(2, 5);
    respond(diverging(1, 0));
    repairs.remove().run();
    respond(records(5));

    fetches.addFirst(late);
    respond(diverging(1, 0));

    assertThat(repairs).isEmpty();
    assertThat(log().logEndOffset()).isEqualTo(1);
  }

  @Test
  void aReplicaWhoseFsyncFailsAcknowledgesNothingGoesOfflineAndWritesNoCleanShutdownFile()
      throws IOException {
    topicConfigs = Map.of("flush.messages", "1");
    setLeader(2, 5);
    disk.failNextFsyncOf(".log");
    respond(records(5));

    clock.advance(Duration.ofSeconds(1));
    setLeader(2, 6);
    clock.advance(Duration.ofSeconds(1));
    logs.close(OptionalLong.of(0));

    assertThat(fetches).isEmpty();
    assertThat(replicas.offline()).containsExactly(new TopicPartition("orders", 0));
    assertThat(logs.dirs().get(0).path().resolve("clean-stop")).doesNotExist();
  }

  @Test
  void aResponseFromAnEarlierLeaderEpochIsDropped() {
    setLeader(2, 6);

    respond(records(5));

    assertThat(log().logEndOffset()).isZero();
    assertThat(requested().currentLeaderEpoch()).isEqualTo(6);
  }

  @Test
  void aReplicaThatIsElectedDuringATruncationLeadsOnlyOnceItIsDone() {
    respond(records(1, 1));
    respond(diverging(1, 1));

    setLeader(1, 6);
    assertThat(partition().checkLeader(6)).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    var onceReadable = partition().whenResumed().thenApply(done -> partition().checkLeader(6));
    repairs.remove().run();

    assertThat(onceReadable).isCompletedWithValue(NONE);
    assertThat(partition().log().endOffsetForEpoch(1).endOffset()).isEqualTo(1);
    assertThat(partition().log().latestEpoch()).as("before any write").isEqualTo(6);
  }

  @Test
  void committedRecordsAreSetAsideBeforeATruncationAlsoAfterACrash() throws IOException {
    respond(records(1, 1, 1).highWatermark(2));
    replicas.checkpointHighWatermarks();
    Path directory = logs.dirs().get(0).path();
    fetchers.close();
    logs.closeWithoutFlush();
    fetches.clear();
    follow(directory);

    respond(diverging(1, 2));
    repairs.remove().run();
    assertThat(directory.resolve("set-aside")).doesNotExist();

    respond(diverging(1, 1));
    repairs.remove().run();
    assertThat(directory.resolve("set-aside")).isDirectoryRecursivelyContaining("glob:**01.log");
  }

  private CompletableFuture<LogReadResult> consume(long offset, int maxWaitMs) {
    return consume(-1, offset, -1, maxWaitMs, ReadPreference.ANY_REPLICA);
  }

  private CompletableFuture<LogReadResult> consume(
      int replicaId, long offset, int lastFetchedEpoch, int maxWaitMs, ReadPreference preference) {
    var target =
        new FetchTarget(
            partition().name(), ID, offset, 1000, -1, lastFetchedEpoch, -1, NO_HIGH_WATERMARK);
    var params =
        new FetchParams(
            replicaId, -1, FetchIsolation.HIGH_WATERMARK, preference, 1, 1000, maxWaitMs, Set.of());
    return new DelayedFetch(replicas, List.of(target), params, Runnable::run)
        .start(clock)
        .thenApply(
            all -> {
              all.get(0).records().release();
              return all.get(0);
            });
  }

  @Test
  void aWaitingConsumerGetsAFollowersRecordsOnlyOnceTheyAreCommitted() {
    respond(records(5, 5));
    var consumer = consume(0, 1000);
    assertThat(consumer).isNotDone();

    respond(records().highWatermark(1));

    assertThat(consumer.getNow(null).slice().untilOffset()).isEqualTo(1);
  }

  @Test
  void aFollowerServesNothingUntilItsLogIsKnownToMatchTheCurrentLeaders() {
    respond(records(5, 5).highWatermark(2));
    var waiting = consume(2, 1000);

    setLeader(2, 6); // An unclean election, whose winner lacks the second record.
    respond(records()); // This is the response to the fetch of epoch 5.
    assertThat(waiting.getNow(null).error()).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    respond(diverging(5, 1));
    assertThat(consume(0, 0).join().error()).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    repairs.remove().run();
    respond(records().highWatermark(1));

    assertThat(consume(0, 0).join().slice().untilOffset()).isEqualTo(1);
  }

  /** The leader's log starts at 1. The follower's starts at 2, is committed to 3 and ends at 4. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      the leader has deleted it too     | -1 | 0 | -1 | true  | OFFSET_OUT_OF_RANGE    | -1
      only the follower has deleted it  | -1 | 1 | -1 | true  | NONE                   | 2
      the same, without a rack          | -1 | 1 | -1 | false | NOT_LEADER_OR_FOLLOWER | -1
      it is above the high watermark    | -1 | 4 | -1 | true  | NONE                   | -1
      it is past the follower's end     | -1 | 5 | -1 | true  | NONE                   | 2
      the same, without a rack          | -1 | 5 | -1 | false | NOT_LEADER_OR_FOLLOWER | -1
      it seems to diverge               | -1 | 5 | 5  | false | NOT_LEADER_OR_FOLLOWER | -1
      a debugging tool is past the end  | -2 | 5 | -1 | false | OFFSET_OUT_OF_RANGE    | -1
      """)
  void aFollowerLeavesAConsumersOffsetToTheLeaderUnlessItIsSureToBeOutOfRange(
      String scenario,
      int replicaId,
      long offset,
      int lastFetchedEpoch,
      boolean hasRack,
      ErrorCode error,
      int preferredReadReplica)
      throws IOException {
    respond(records(5, 5, 5, 5).highWatermark(3));
    partition().log().maintenance().deleteRecordsBefore(2);
    respond(records().highWatermark(3).logStartOffset(1));

    LogReadResult result =
        consume(replicaId, offset, lastFetchedEpoch, 0, new ReadPreference(true, hasRack, Set.of()))
            .join();

    assertThat(result.error()).isEqualTo(error);
    assertThat(result.preferredReadReplica()).isEqualTo(preferredReadReplica);
    assertThat(result.records().sizeBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFollowerReportsItsHighWatermarkOnlyIfItOffersFollowerReads(boolean offers)
      throws IOException {
    fetchers.close();
    logs.closeWithoutFlush();
    fetches.clear();
    offersFollowerReads = offers;
    follow(logs.dirs().get(0).path());
    assertThat(requested().highWatermark()).isEqualTo(FetchTarget.UNKNOWN_HIGH_WATERMARK);

    respond(records(5, 5).highWatermark(1));

    assertThat(requested().highWatermark()).isEqualTo(offers ? 1 : NO_HIGH_WATERMARK);
  }
}
