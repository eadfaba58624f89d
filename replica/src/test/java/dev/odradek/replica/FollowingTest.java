package dev.odradek.replica;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.log.LogContext;
import dev.odradek.log.LogView;
import dev.odradek.log.file.OpenFiles;
import dev.odradek.log.store.LogDir;
import dev.odradek.log.store.LogStore;
import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Registration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.settings.BrokerValues;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.platform.FaultyDisk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.compression.Compression;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchRequest;
import dev.odradek.protocol.message.FetchRequest.FetchPartition;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.FetchResponse.PartitionData;
import dev.odradek.protocol.peer.Peers;
import dev.odradek.protocol.record.BatchBuilder;
import dev.odradek.protocol.record.BatchView;
import dev.odradek.protocol.wire.BufferedRecords;
import dev.odradek.protocol.wire.Message;
import dev.odradek.replica.follow.FetchSettings;
import dev.odradek.replica.follow.Fetchers;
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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Broker 1 follows broker 2, whose answers the test makes up. */
class FollowingTest {
  private static final Uuid ID = new Uuid(1, 1);

  private record Call(FetchRequest request, Consumer<Message> answer) {}

  private final ManualClock clock = new ManualClock();
  private final Deque<Call> fetches = new ArrayDeque<>();
  private final Deque<Runnable> repairs = new ArrayDeque<>();
  private final FaultyDisk disk = new FaultyDisk();
  private Map<String, String> topicSettings = Map.of();
  private LogStore logs;
  private ReplicaManager replicas;
  private Fetchers fetchers;

  private final class Leader implements Peers.Link {
    @Override
    public <R> CompletableFuture<R> call(ApiKey key, Message request, Function<Message, R> reader) {
      var result = new CompletableFuture<R>();
      if (request instanceof FetchRequest fetch) {
        fetches.add(new Call(fetch, response -> result.complete(reader.apply(response))));
      }
      return result;
    }

    @Override
    public CompletableFuture<Peers.Ending> whenEnded() {
      return new CompletableFuture<>();
    }

    @Override
    public void close() {}
  }

  @BeforeEach
  void follow(@TempDir Path folder) throws IOException {
    logs =
        new LogStore(
            new LogContext(new OpenFiles(disk, 16), clock, Runnable::run),
            List.of(new LogDir(new LocalDisk(), folder, false)));
    var defaults = new TopicSettings(BrokerValues.fixed(Map.of()));
    replicas =
        new ReplicaManager(new ReplicaSettings(1, 10_000, () -> defaults, () -> 1), logs, clock);
    fetchers =
        new Fetchers(
            new FetchSettings(1, "A", 500, 1, 1000, 1000, 30_000, () -> 1),
            replicas,
            (host, port) -> new Leader(),
            clock,
            repairs::add);
    become(2, 5);
  }

  @AfterEach
  void close() throws IOException {
    fetchers.close();
    logs.close(OptionalLong.empty());
    assertThat(clock.pendingTimers()).isZero();
  }

  private void become(int leader, int epoch) {
    var placement =
        new Placement(
            0,
            List.of(1, 2),
            new Leadership(leader, epoch, List.of(1, 2), List.of(), Map.of()),
            epoch);
    var topic = new Topic("orders", ID, List.of(placement), topicSettings, 0);
    SortedMap<Integer, Registration> brokers = new TreeMap<>();
    placement
        .replicas()
        .forEach(
            id ->
                brokers.put(
                    id,
                    new Registration(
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
            Access.EMPTY);
    replicas.onChange(snapshot);
    fetchers.onChange(snapshot);
  }

  private Partition partition() {
    return replicas.find(new TopicPartition("orders", 0));
  }

  private LogView log() {
    return partition().log().view();
  }

  private FetchPartition asked() {
    return fetches.element().request().topics().get(0).partitions().get(0);
  }

  private void answer(PartitionData data) {
    fetches
        .remove()
        .answer()
        .accept(
            new FetchResponse()
                .responses(
                    List.of(
                        new FetchResponse.FetchableTopicResponse()
                            .topicId(ID)
                            .partitions(List.of(data)))));
  }

  /** One record for each epoch, from offset 0. */
  private static PartitionData records(int... epochs) {
    ByteBuf bytes = Unpooled.buffer();
    for (int offset = 0; offset < epochs.length; offset++) {
      BatchView batch = new BatchBuilder(Compression.NONE).add(1, null, new byte[1]).build();
      batch.assignPosition(offset, epochs[offset]);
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
  void itCutsByEpochUntilBothSidesShareOneAndTakesNoHighWatermarkMeanwhile() {
    answer(records(1, 1, 1, 3, 3));

    answer(diverging(2, 4));
    repairs.remove().run();
    assertThat(List.of(asked().fetchOffset(), asked().lastFetchedEpoch())).containsExactly(3L, 1);
    answer(diverging(1, 2));
    repairs.remove().run();

    assertThat(asked().fetchOffset()).isEqualTo(2);
    assertThat(log().highWatermark()).isZero();
  }

  @Test
  void anEpochInWhichItLedAndWroteNothingLeavesNoTraceOnWhatItThenCopies() {
    become(1, 6);
    fetches.clear();
    become(2, 7);

    answer(records(5, 7));

    assertThat(partition().log().epochAt(0)).isEqualTo(5);
    assertThat(partition().log().endOfEpoch(5).endOffset()).isEqualTo(1);
  }

  @Test
  void behindTheLeadersStartItStartsAgainThere() {
    answer(records(1));

    answer(new PartitionData().errorCode(OFFSET_OUT_OF_RANGE).logStartOffset(50));
    repairs.remove().run();

    assertThat(List.of(log().startOffset(), log().highWatermark(), asked().fetchOffset()))
        .containsOnly(50L);
  }

  @Test
  void aDamagedBatchOrOneOfALaterEpochIsRefusedAndAskedForAgainAfterARest() {
    PartitionData damaged = records(5);
    ((BufferedRecords) damaged.records()).buffer().setByte(BatchView.HEADER_BYTES + 2, 99);

    for (PartitionData bad : List.of(damaged, records(6))) {
      answer(bad);
      assertThat(fetches).isEmpty();
      clock.advance(Duration.ofMillis(10));
      assertThat(asked().fetchOffset()).isZero();
    }
  }

  @Test
  void whatLiesBelowTheLeadersStartIsHiddenBeforeAnythingCountsAsCommitted() {
    answer(records(1, 1));

    answer(records().logStartOffset(2).highWatermark(2));
    assertThat(log().highWatermark()).isZero();
    repairs.remove().run();

    assertThat(List.of(log().startOffset(), log().highWatermark())).containsOnly(2L);
  }

  @Test
  void aLateAnswerOnAConnectionThatWasGivenUpCutsNothing() {
    answer(records(1, 1));
    Call late = fetches.remove();
    fetchers.close();
    become(2, 5);
    answer(diverging(1, 0));
    repairs.remove().run();
    answer(records(5));

    fetches.addFirst(late);
    answer(diverging(1, 0));

    assertThat(repairs).isEmpty();
    assertThat(log().endOffset()).isEqualTo(1);
  }

  @Test
  void aReplicaWhoseSyncFailsAcknowledgesNothingGoesOfflineAndLeavesNoMarkOfACleanStop()
      throws IOException {
    topicSettings = Map.of("flush.messages", "1");
    become(2, 5);
    disk.failNextSyncOf(".log");
    answer(records(5));

    clock.advance(Duration.ofSeconds(1));
    become(2, 6);
    clock.advance(Duration.ofSeconds(1));
    logs.close(OptionalLong.of(0));

    assertThat(fetches).isEmpty();
    assertThat(replicas.offline()).containsExactly(new TopicPartition("orders", 0));
    assertThat(logs.dirs().get(0).path().resolve("clean-stop")).doesNotExist();
  }

  @Test
  void anAnswerThatComesAfterItsEpochIsDropped() {
    become(2, 6);

    answer(records(5));

    assertThat(log().endOffset()).isZero();
    assertThat(asked().currentLeaderEpoch()).isEqualTo(6);
  }

  @Test
  void aReplicaThatIsElectedDuringACutLeadsOnlyOnceItIsDone() {
    answer(records(1, 1));
    answer(diverging(1, 1));

    become(1, 6);
    assertThat(partition().checkLeader(6)).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    var onceReadable = partition().whenUnpaused().thenApply(done -> partition().checkLeader(6));
    repairs.remove().run();

    assertThat(onceReadable).isCompletedWithValue(NONE);
    assertThat(partition().log().endOfEpoch(1).endOffset()).isEqualTo(1);
    assertThat(partition().log().latestEpoch()).as("before any write").isEqualTo(6);
  }

  @Test
  void committedRecordsAreSetAsideBeforeACutAlsoAfterACrash() throws IOException {
    answer(records(1, 1, 1).highWatermark(2));
    replicas.storeHighWatermarks();
    Path folder = logs.dirs().get(0).path();
    fetchers.close();
    logs.abandon();
    fetches.clear();
    follow(folder);

    answer(diverging(1, 2));
    repairs.remove().run();
    assertThat(folder.resolve("set-aside")).doesNotExist();

    answer(diverging(1, 1));
    repairs.remove().run();
    assertThat(folder.resolve("set-aside")).isDirectoryRecursivelyContaining("glob:**01.log");
  }
}
