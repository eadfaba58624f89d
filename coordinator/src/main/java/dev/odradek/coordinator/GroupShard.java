package dev.odradek.coordinator;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_COMMIT_OFFSET_SIZE;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.Sponsor;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.record.Marker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The groups of one offsets partition.
 *
 * <p>A step's records are applied as soon as they are appended, and its answers wait until the log
 * is committed up to there. So no client sees what a later coordinator might not have.
 */
final class GroupShard implements Shard {
  private static final Logger LOG = LoggerFactory.getLogger(GroupShard.class);

  private static final long CATCH_UP_RETRY_MS = 1000;

  private final CoordinatorLog log;
  private final Surroundings surroundings;
  private final Premises premises;
  private final Budget budget;
  private final Budget.Account account;
  private final Clock clock;
  private final Consumer<Throwable> onFailure;
  private final Alarms alarms;

  private GroupTable groups;
  private Clock.@Nullable Timer catchUpRetry;

  private boolean isClosed;

  GroupShard(
      CoordinatorLog log,
      Surroundings surroundings,
      Premises premises,
      Budget budget,
      Consumer<Throwable> onFailure) {
    this.budget = budget;
    account = budget.new Account();
    this.log = log;
    this.surroundings = surroundings;
    this.premises = premises;
    this.onFailure = onFailure;
    clock = premises.clock();
    groups = new GroupTable(surroundings, account);
    alarms =
        new Alarms(clock, groupId -> run(groupId, (group, step) -> group.protocols().expire(step)));
  }

  /**
   * The last coordinator may have known topics that this broker has yet to hear of. So if the log
   * has offsets of an unknown topic, the shard waits for a snapshot that is sure to be current.
   * From then on, a topic that a snapshot lacks has been deleted.
   */
  @Override
  public CompletableFuture<Void> load() throws IOException {
    var found = new GroupTable(surroundings, account);
    log.replay(
        (key, value, producerId) -> found.replay(GroupRecord.decode(key, value), producerId),
        found::apply);
    ClusterSnapshot cluster = surroundings.cluster().get();
    var caughtUp = new CompletableFuture<Void>();
    if (found.all().allMatch(group -> group.offsets().areAllOf(cluster))) {
      caughtUp.complete(null);
    } else {
      catchUp(caughtUp);
    }
    return caughtUp.thenRun(() -> resume(found));
  }

  private void catchUp(CompletableFuture<Void> caughtUp) {
    premises
        .latestMetadata()
        .get()
        .whenComplete(
            (latest, storeIsAway) -> {
              if (storeIsAway == null) {
                caughtUp.complete(null);
              } else {
                retryCatchUp(caughtUp);
              }
            });
  }

  private synchronized void retryCatchUp(CompletableFuture<Void> caughtUp) {
    if (!isClosed) {
      catchUpRetry = clock.schedule(CATCH_UP_RETRY_MS, () -> catchUp(caughtUp));
    }
  }

  private void resume(GroupTable found) {
    synchronized (this) {
      if (isClosed) {
        return;
      }
      groups = found;
      // All at once, or a chore could take a group that has yet to resume for an empty one.
      for (String groupId : found.ids()) {
        take(groupId, (group, step) -> group.members().resume(step), newStep());
      }
    }
    forgetDeletedTopics();
  }

  void forgetDeletedTopics() {
    runOnAll(
        (group, step) -> group.offsets().forgetDeletedTopics(surroundings.cluster().get(), step));
  }

  private Step newStep() {
    return new Step(clock.monotonicMs(), clock.wallMs());
  }

  /** Returns NONE if the event took place, and otherwise what to tell whoever asked for it. */
  ErrorCode run(String groupId, BiConsumer<Group, Step> event) {
    Step step = newStep();
    ErrorCode error;
    try {
      synchronized (this) {
        if (isClosed) {
          return NOT_COORDINATOR;
        }
        error = distrustingFailure(() -> take(groupId, event, step));
      }
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      step.sendAnswers(UNKNOWN_SERVER_ERROR);
      return UNKNOWN_SERVER_ERROR;
    }
    Rebalance rebalance = step.rebalance();
    if (rebalance != null && error == NONE) {
      LOG.info("Group {} rebalances, because {}", quote(groupId), rebalance.cause());
    }
    CompletableFuture<ErrorCode> outcome =
        error != NONE
            ? completedFuture(error)
            : step.needsLatestState() ? log.whenCurrent() : log.whenCommitted();
    outcome.thenAccept(logError -> step.sendAnswers(forClients(logError)));
    return NONE;
  }

  /** A change that throws may be half made, so no other may follow once the lock is free. */
  private ErrorCode distrustingFailure(Supplier<ErrorCode> change) {
    try {
      return change.get();
    } catch (RuntimeException | Error e) {
      isClosed = true;
      throw e;
    }
  }

  private ErrorCode take(String groupId, BiConsumer<Group, Step> event, Step step) {
    Group group = groups.get(groupId);
    long ownBytes = group.exists() ? 0 : group.lastingBytes();
    step.limitTo((lasting, active) -> budget.admits(ownBytes > 0, ownBytes + lasting, active));
    event.accept(group, step);
    ErrorCode error;
    do {
      error = store(groupId, group, step);
    } while (error == NONE && step.runSequel());
    Rebalance rebalance = step.rebalance();
    if (rebalance != null && error == NONE) {
      group.noteRebalance(rebalance);
    }
    Sponsor sponsor = step.sponsor();
    if (sponsor != null && group.members().awaitsEndOf(sponsor.producerId())) {
      groups.awaitMarker(sponsor.producerId(), groupId);
    }
    if (groups.settle(groupId)) {
      alarms.cancel(groupId);
    } else {
      alarms.ringBy(groupId, step.wakeMs());
    }
    return error;
  }

  private ErrorCode store(String groupId, Group group, Step step) {
    List<GroupRecord> records = step.takeRecords();
    ErrorCode error = store(records, step.sponsor());
    if (error != NONE
        && records.get(0) instanceof GroupRecord.Generation generation
        && generation.state() != null) {
      group.protocols().onGenerationNotStored(step);
    }
    if (error == RECORD_LIST_TOO_LARGE && !(records.get(0) instanceof GroupRecord.Offset)) {
      LOG.warn(
          "Group {} cannot settle: its members and assignments are above max.message.bytes of __consumer_offsets. Raise that.",
          quote(groupId));
      return UNKNOWN_SERVER_ERROR;
    }
    return error;
  }

  private ErrorCode store(List<GroupRecord> records, @Nullable Sponsor sponsor) {
    ErrorCode error = records.isEmpty() ? NONE : log.append(records, sponsor);
    if (error == NONE) {
      records.forEach(record -> groups.apply(record, sponsor == null ? -1 : sponsor.producerId()));
    } else if (error == RECORD_LIST_TOO_LARGE
        && records.size() > 1
        && records.stream().allMatch(GroupRecord::mayStandAlone)) {
      int half = records.size() / 2;
      error = store(records.subList(0, half), sponsor);
      return error == NONE ? store(records.subList(half, records.size()), sponsor) : error;
    }
    return error;
  }

  CompletableFuture<ErrorCode> write(Marker marker) {
    ErrorCode error;
    try {
      synchronized (this) {
        error = isClosed ? NOT_LEADER_OR_FOLLOWER : distrustingFailure(() -> store(marker));
      }
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      error = NOT_LEADER_OR_FOLLOWER; // The marker is then sent again.
    }
    return error == NONE ? log.whenCommitted() : completedFuture(error);
  }

  private ErrorCode store(Marker marker) {
    ErrorCode error = log.append(marker);
    if (error == NONE) {
      groups.apply(marker);
    }
    return error;
  }

  /** Group clients give up on an error that they do not expect. */
  private static ErrorCode forClients(ErrorCode logError) {
    return switch (logError) {
      case NONE, UNKNOWN_SERVER_ERROR, INVALID_PRODUCER_EPOCH, INVALID_TXN_STATE -> logError;
      case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> NOT_COORDINATOR;
      case RECORD_LIST_TOO_LARGE -> INVALID_COMMIT_OFFSET_SIZE;
      default -> COORDINATOR_NOT_AVAILABLE;
    };
  }

  synchronized List<ListedGroup> list() {
    return groups.all().map(group -> group.members().summarize()).toList();
  }

  /** Lets the event happen to each group in turn, with the lock free in between. */
  void runOnAll(BiConsumer<Group, Step> event) {
    List<String> groupIds;
    synchronized (this) {
      groupIds = groups.ids();
    }
    groupIds.forEach(groupId -> run(groupId, event));
  }

  @Override
  public void close() {
    Step step = newStep();
    synchronized (this) {
      isClosed = true;
      account.close();
      alarms.cancelAll();
      if (catchUpRetry != null) {
        catchUpRetry.cancel();
      }
      groups.all().forEach(group -> group.protocols().abandon(step));
      groups = new GroupTable(surroundings, account);
    }
    step.sendAnswers(NOT_COORDINATOR);
  }
}
