package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.JoinGroupResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the responses of groups while their log loads, lags, fails or moves to another broker. */
class GroupCoordinatorTest extends GroupCoordinatorFixture {
  @Test
  void aRequestWaitsBrieflyForALoadAndNeverSeesAnEmptyGroup() {
    commit(5);
    elect(1, 1);

    var impatient = fetchOffset();
    clock.advance(Duration.ofMillis(500));
    var patient = fetchOffset();
    loads.remove().run();

    assertThat(impatient).isCompletedWithValue(COORDINATOR_LOAD_IN_PROGRESS);
    assertThat(patient).isCompletedWithValue(5L);
  }

  @Test
  void aLogIsLoadedOnlyAfterItsTruncation() {
    commit(1);
    commit(5);
    log.truncation = new CompletableFuture<>();
    elect(1, 1);
    assertThat(loads).isEmpty();

    log.stored.remove(1);
    log.truncation.complete(null);
    loads.remove().run();

    assertThat(fetchOffset()).isCompletedWithValue(1L);
  }

  @Test
  void aLoadThatFailedIsTriedAgainForAsLongAsTheBrokerLeads() {
    commit(5);
    log.isUnreadable = true;
    elect(1, 1);
    loads.remove().run();
    assertThat(fetchOffset()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);

    log.isUnreadable = false;
    clock.advance(Duration.ofSeconds(10));
    loads.remove().run();
    assertThat(fetchOffset()).isCompletedWithValue(5L);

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
    var read = fetchOffset();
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
      ErrorCode logError, ErrorCode clientError) {
    commit(5);
    log.appendError = logError;

    assertThat(commit(6)).isCompletedWithValue(clientError);
    assertThat(fetchOffset()).isCompletedWithValue(5L);
  }

  @Test
  void losingTheLeadershipFailsWaitingJoinsAndAllLaterRequests() {
    sync(join("a").join());
    var waiting = join("b");
    assertThat(waiting).isNotDone();

    elect(2, 1);

    assertThat(waiting.getNow(null).errorCode()).isEqualTo(NOT_COORDINATOR);
    assertThat(fetchOffset()).isCompletedWithValue(NOT_COORDINATOR);
    assertThat(clock.pendingTimers()).isZero();
  }

  @Test
  void aNewCoordinatorWithStaleMetadataNeitherDeletesNorHidesOffsets() {
    commit(42);
    elect(2, 1);
    knownTopics = List.of();
    elect(1, 2);
    loads.remove().run();
    var read = fetchOffset();

    knownTopics = List.of(ORDERS);
    elect(1, 2);
    catchUps.forEach(each -> each.complete(null));

    assertThat(read).isCompletedWithValue(42L);
    assertThat(log.stored).hasSize(1);
  }

  @Test
  void offsetsOfATopicDeletedBeforeTheLoadAreDeletedOnceTheMetadataIsCurrent() {
    commit(42);
    elect(2, 1);
    knownTopics = List.of();
    elect(1, 2);
    loads.remove().run();

    catchUps.remove().completeExceptionally(new IllegalStateException("The store is away"));
    var read = fetchOffset();
    clock.advance(Duration.ofSeconds(1));
    assertThat(read).isCompletedWithValue(COORDINATOR_LOAD_IN_PROGRESS);
    assertThat(log.stored).hasSize(1);

    catchUps.remove().complete(null);
    assertThat(fetchOffset()).isCompletedWithValue(-1L);
    assertThat(log.stored.get(1).value()).isNull();
  }

  @Test
  void aLoadThatKnowsAllItsTopicsDoesNotNeedTheStore() {
    commit(42);
    elect(1, 1);
    loads.remove().run();

    assertThat(fetchOffset()).isCompletedWithValue(42L);
    assertThat(catchUps).isEmpty();
  }

  @Test
  void aShardIsReplacedWhenTheOffsetsTopicIsRecreated() {
    commit(42);
    log.stored.clear();
    offsetsTopicId = new Uuid(3, 3);

    elect(1, 0);
    loads.forEach(Runnable::run);

    assertThat(fetchOffset()).isCompletedWithValue(-1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoadThatThrowsLeavesTheShardOfflineUntilTheNextAttempt(boolean isError) {
    commit(5);
    log.afterReplay = InMemoryCoordinatorLog.throwing(isError);
    elect(1, 1);
    loads.remove().run();
    assertThat(fetchOffset()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);

    log.afterReplay = () -> {};
    clock.advance(Duration.ofSeconds(10));
    loads.remove().run();
    assertThat(fetchOffset()).isCompletedWithValue(5L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecordThatIsAppendedButNotAppliedReloadsTheShard(boolean isError) {
    commit(5);
    log.afterAppend = InMemoryCoordinatorLog.throwing(isError);

    assertThat(commit(6)).isCompletedWithValue(UNKNOWN_SERVER_ERROR);
    assertThat(fetchOffset()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);

    clock.advance(Duration.ofSeconds(1));
    loads.remove().run();
    assertThat(fetchOffset()).isCompletedWithValue(6L);
  }

  @Test
  void anOperationThatThrowsFailsTheRequestsThatWaitInItsShard() {
    sync(join("a").join());
    var waiting = join("b");

    groups.submit(
        "g",
        error -> error,
        (group, pending, operation) -> InMemoryCoordinatorLog.throwing(false).run());

    assertThat(waiting)
        .isCompletedWithValueMatching(response -> response.errorCode() == NOT_COORDINATOR);
  }

  @Test
  void aLoadWhoseTaskIsRejectedIsNotWaitedFor() {
    background =
        task -> {
          throw new RejectedExecutionException();
        };

    elect(1, 1);

    assertThat(fetchOffset()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);
  }
}
