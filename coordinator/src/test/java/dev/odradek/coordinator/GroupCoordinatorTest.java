package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.coordinator.membership.Claim;
import dev.odradek.coordinator.membership.ConsumerSettings;
import dev.odradek.coordinator.membership.GroupSettings;
import dev.odradek.coordinator.membership.Joiner;
import dev.odradek.coordinator.membership.Sponsor;
import dev.odradek.coordinator.record.StoredRecord;
import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Leadership;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.ManualClock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.record.Marker;
import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What groups answer while their log loads, lags, fails or moves to another broker. */
class GroupCoordinatorTest {
  private static final Topic ORDERS = new Topic("orders", new Uuid(1, 1), List.of(), Map.of(), 0);
  private static final TopicPartition PARTITION = new TopicPartition("orders", 0);

  private static final class MemoryLog implements CoordinatorLog {
    final List<StoredRecord> stored = new ArrayList<>();
    ErrorCode appendOutcome = NONE;
    CompletableFuture<ErrorCode> replication = completedFuture(NONE);

    CompletableFuture<Void> cut = completedFuture(null);
    boolean isUnreadable;

    @Override
    public CompletableFuture<Void> whenReadable() {
      return cut;
    }

    @Override
    public void replay(Reader records, Consumer<Marker> markers) throws IOException {
      if (isUnreadable) {
        throw new IOException("Too many open files");
      }
      stored.forEach(record -> records.read(record.key(), record.value(), -1));
    }

    @Override
    public ErrorCode append(Marker marker) {
      throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<ErrorCode> whenCurrent() {
      return replication;
    }

    @Override
    public ErrorCode append(List<? extends StoredRecord> records, Sponsor sponsor) {
      stored.addAll(appendOutcome == NONE ? records : List.of());
      return appendOutcome;
    }

    @Override
    public CompletableFuture<ErrorCode> whenCommitted() {
      return replication;
    }
  }

  private final ManualClock clock = new ManualClock();
  private final MemoryLog log = new MemoryLog();
  private final Queue<Runnable> loads = new ArrayDeque<>();
  private final GroupCoordinator groups =
      new GroupCoordinator(
          new Premises(1, (name, epoch) -> log, clock, loads::add),
          new GroupSettings(
              0,
              60_000,
              0,
              10,
              60_000,
              new ConsumerSettings(45_000, 5000, 10, List.of("uniform"), true, true)),
          Runnable::run);

  private void elect(int leader, int epoch) {
    var placement =
        new Placement(
            0, List.of(1, 2), new Leadership(leader, epoch, List.of(1, 2), List.of(), Map.of()), 0);
    var offsets =
        new Topic(Topic.CONSUMER_OFFSETS, new Uuid(2, 2), List.of(placement), Map.of(), 0);
    groups.onChange(
        new ClusterSnapshot(
            "",
            1,
            new TreeMap<>(),
            Map.of(offsets.name(), offsets, ORDERS.name(), ORDERS),
            Map.of(offsets.id(), offsets, ORDERS.id(), ORDERS),
            Map.of(),
            Map.of(),
            Map.of(),
            Access.EMPTY));
  }

  @BeforeEach
  void lead() {
    elect(1, 0);
    loads.remove().run();
  }

  private CompletableFuture<ErrorCode> commit(long offset) {
    var commits = Map.of(PARTITION, new OffsetCommitValue().offset(offset).topicId(ORDERS.id()));
    return groups.submit(
        "g",
        error -> error,
        (group, reply, step) ->
            step.answer(reply, group.commit(new Claim("", null, -1), commits, step)));
  }

  /** The offset, or the error. */
  private CompletableFuture<Object> committed() {
    return groups.submit(
        "g",
        error -> error,
        (group, reply, step) -> step.answer(reply, group.offsets().all().get(PARTITION).offset()));
  }

  private CompletableFuture<JoinGroupResponse> join(String clientId) {
    var request =
        new JoinGroupRequest()
            .sessionTimeoutMs(10_000)
            .rebalanceTimeoutMs(10_000)
            .protocolType("t")
            .protocols(List.of(new JoinGroupRequestProtocol().name("p")));
    return groups.submit(
        "g",
        error -> new JoinGroupResponse().errorCode(error),
        (group, reply, step) ->
            group.protocols().join(request, new Joiner(clientId, "/h", 3, "id"), reply, step));
  }

  private CompletableFuture<SyncGroupResponse> sync(JoinGroupResponse joined) {
    var request =
        new SyncGroupRequest().memberId(joined.memberId()).generationId(joined.generationId());
    return groups.submit(
        "g",
        error -> new SyncGroupResponse().errorCode(error),
        (group, reply, step) -> group.members().sync(request, reply, step));
  }

  @Test
  void aRequestWaitsBrieflyForALoadAndNeverSeesAnEmptyGroup() {
    commit(5);
    elect(1, 1);

    var impatient = committed();
    clock.advance(Duration.ofMillis(500));
    var patient = committed();
    loads.remove().run();

    assertThat(impatient).isCompletedWithValue(COORDINATOR_LOAD_IN_PROGRESS);
    assertThat(patient).isCompletedWithValue(5L);
  }

  @Test
  void aLogThatIsBeingCutIsLoadedOnlyAfterThat() {
    commit(1);
    commit(5);
    log.cut = new CompletableFuture<>();
    elect(1, 1);
    assertThat(loads).isEmpty();

    log.stored.remove(1);
    log.cut.complete(null);
    loads.remove().run();

    assertThat(committed()).isCompletedWithValue(1L);
  }

  @Test
  void aLoadThatFailedIsTriedAgainForAsLongAsTheBrokerLeads() {
    commit(5);
    log.isUnreadable = true;
    elect(1, 1);
    loads.remove().run();
    assertThat(committed()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);

    log.isUnreadable = false;
    clock.advance(Duration.ofSeconds(10));
    loads.remove().run();
    assertThat(committed()).isCompletedWithValue(5L);

    log.isUnreadable = true;
    elect(1, 2);
    loads.remove().run();
    elect(2, 3);
    clock.advance(Duration.ofSeconds(10));
    assertThat(loads).isEmpty();
  }

  @Test
  void aCommitIsAcknowledgedAndShownOnlyOnceItIsReplicated() {
    log.replication = new CompletableFuture<>();
    var commit = commit(5);
    var read = committed();
    assertThat(commit).isNotDone();
    assertThat(read).isNotDone();

    log.replication.complete(NONE);

    assertThat(commit).isCompletedWithValue(NONE);
    assertThat(read).isCompletedWithValue(5L);
  }

  @Test
  void anAssignmentIsGivenOnlyOnceItIsReplicated() {
    JoinGroupResponse joined = join("a").join();
    log.replication = new CompletableFuture<>();
    var assignment = sync(joined);
    assertThat(assignment).isNotDone();

    log.replication.complete(REQUEST_TIMED_OUT);

    assertThat(assignment.getNow(null).errorCode()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
  }

  @ParameterizedTest
  @CsvSource({
    "NOT_ENOUGH_REPLICAS,COORDINATOR_NOT_AVAILABLE",
    "NOT_LEADER_OR_FOLLOWER,NOT_COORDINATOR",
    "KAFKA_STORAGE_ERROR,NOT_COORDINATOR",
    "RECORD_LIST_TOO_LARGE,INVALID_COMMIT_OFFSET_SIZE"
  })
  void aFailedWriteGetsAnErrorThatGroupClientsKnowAndChangesNothing(
      ErrorCode logError, ErrorCode told) {
    commit(5);
    log.appendOutcome = logError;

    assertThat(commit(6)).isCompletedWithValue(told);
    assertThat(committed()).isCompletedWithValue(5L);
  }

  @Test
  void losingTheLeadershipAnswersWaitingJoinsAndAllLaterRequests() {
    sync(join("a").join());
    var waiting = join("b");
    assertThat(waiting).isNotDone();

    elect(2, 1);

    assertThat(waiting.getNow(null).errorCode()).isEqualTo(NOT_COORDINATOR);
    assertThat(committed()).isCompletedWithValue(NOT_COORDINATOR);
    assertThat(clock.pendingTimers()).isZero();
  }
}
