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

/** What groups answer while their log loads, lags, fails or moves to another broker. */
class GroupCoordinatorTest extends GroupFixture {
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

  @Test
  void aNewCoordinatorThatHasYetToHearOfATopicNeitherDeletesNorHidesItsOffsets() {
    commit(42);
    elect(2, 1);
    known = List.of();
    elect(1, 2);
    loads.remove().run();
    var read = committed();

    known = List.of(ORDERS);
    elect(1, 2);
    catchUps.forEach(each -> each.complete(null));

    assertThat(read).isCompletedWithValue(42L);
    assertThat(log.stored).hasSize(1);
  }

  @Test
  void offsetsOfATopicThatWentBeforeTheLoadAreDeletedOnceTheStoreConfirmsThat() {
    commit(42);
    elect(2, 1);
    known = List.of();
    elect(1, 2);
    loads.remove().run();

    catchUps.remove().completeExceptionally(new IllegalStateException("The store is away"));
    var read = committed();
    clock.advance(Duration.ofSeconds(1));
    assertThat(read).isCompletedWithValue(COORDINATOR_LOAD_IN_PROGRESS);
    assertThat(log.stored).hasSize(1);

    catchUps.remove().complete(null);
    assertThat(committed()).isCompletedWithValue(-1L);
    assertThat(log.stored.get(1).value()).isNull();
  }

  @Test
  void aLoadThatKnowsAllItsTopicsDoesNotNeedTheStore() {
    commit(42);
    elect(1, 1);
    loads.remove().run();

    assertThat(committed()).isCompletedWithValue(42L);
    assertThat(catchUps).isEmpty();
  }

  @Test
  void aShardDoesNotOutliveAnOffsetsTopicThatIsMadeAgain() {
    commit(42);
    log.stored.clear();
    offsetsId = new Uuid(3, 3);

    elect(1, 0);
    loads.forEach(Runnable::run);

    assertThat(committed()).isCompletedWithValue(-1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoadThatThrowsLeavesTheShardOfflineUntilTheNextAttempt(boolean isError) {
    commit(5);
    log.afterReplay = MemoryLog.throwing(isError);
    elect(1, 1);
    loads.remove().run();
    assertThat(committed()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);

    log.afterReplay = () -> {};
    clock.advance(Duration.ofSeconds(10));
    loads.remove().run();
    assertThat(committed()).isCompletedWithValue(5L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecordThatIsStoredButNotAppliedHasTheShardLoadedAgain(boolean isError) {
    commit(5);
    log.afterAppend = MemoryLog.throwing(isError);

    assertThat(commit(6)).isCompletedWithValue(UNKNOWN_SERVER_ERROR);
    assertThat(committed()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);

    clock.advance(Duration.ofSeconds(1));
    loads.remove().run();
    assertThat(committed()).isCompletedWithValue(6L);
  }

  @Test
  void aStepThatThrowsAnswersTheRequestsThatWaitInItsShard() {
    sync(join("a").join());
    var waiting = join("b");

    groups.submit("g", error -> error, (group, reply, step) -> MemoryLog.throwing(false).run());

    assertThat(waiting)
        .isCompletedWithValueMatching(answer -> answer.errorCode() == NOT_COORDINATOR);
  }

  @Test
  void aLoadWhoseTaskIsRejectedIsNotWaitedFor() {
    background =
        task -> {
          throw new RejectedExecutionException();
        };

    elect(1, 1);

    assertThat(committed()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE);
  }
}
