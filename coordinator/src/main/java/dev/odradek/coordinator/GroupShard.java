package dev.odradek.coordinator;

import static dev.odradek.platform.Sanitizer.quote;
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
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.TxnProducer;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.record.TxnMarker;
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
final class GroupShard implements CoordinatorShard {
  private static final Logger LOG = LoggerFactory.getLogger(GroupShard.class);

  private static final long CATCH_UP_RETRY_MS = 1000;

  private final CoordinatorLog log;
  private final GroupContext groupContext;
  private final CoordinatorContext context;
  private final CoordinatorBudget budget;
  private final CoordinatorBudget.Account account;
  private final Clock clock;
  private final Consumer<Throwable> onFailure;
  private final CoordinatorTimer timer;

  private GroupTable groups;
  private Clock.@Nullable Timer catchUpRetry;

  private boolean isClosed;

  GroupShard(
      CoordinatorLog log,
      GroupContext groupContext,
      CoordinatorContext context,
      CoordinatorBudget budget,
      Consumer<Throwable> onFailure) {
    this.budget = budget;
    account = budget.new Account();
    this.log = log;
    this.groupContext = groupContext;
    this.context = context;
    this.onFailure = onFailure;
    clock = context.clock();
    groups = new GroupTable(groupContext, account);
    timer =
        new CoordinatorTimer(
            clock,
            groupId ->
                run(groupId, (group, operation) -> group.protocols().checkTimeouts(operation)));
  }

  /**
   * The last coordinator may have known topics that this broker has yet to hear of. So if the log
   * has offsets of an unknown topic, the shard waits for a snapshot that is sure to be current.
   * From then on, a topic that a snapshot lacks has been deleted.
   */
  @Override
  public CompletableFuture<Void> load() throws IOException {
    var found = new GroupTable(groupContext, account);
    log.replay(
        (key, value, producerId) -> found.replay(GroupRecord.decode(key, value), producerId),
        found::apply);
    ClusterSnapshot cluster = groupContext.cluster().get();
    var caughtUp = new CompletableFuture<Void>();
    if (found.all().allMatch(group -> group.offsets().areAllTopicsKnown(cluster))) {
      caughtUp.complete(null);
    } else {
      catchUp(caughtUp);
    }
    return caughtUp.thenRun(() -> resume(found));
  }

  private void catchUp(CompletableFuture<Void> caughtUp) {
    context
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
        take(groupId, (group, operation) -> group.members().onLoaded(operation), newStep());
      }
    }
    deleteOffsetsOfDeletedTopics();
  }

  void deleteOffsetsOfDeletedTopics() {
    runOnAll(
        (group, operation) ->
            group.offsets().deleteOffsetsOfDeletedTopics(groupContext.cluster().get(), operation));
  }

  private GroupOperation newStep() {
    return new GroupOperation(clock.monotonicMs(), clock.wallMs());
  }

  /** Returns NONE if the event took place, and otherwise what to tell whoever asked for it. */
  ErrorCode run(String groupId, BiConsumer<Group, GroupOperation> action) {
    GroupOperation operation = newStep();
    ErrorCode error;
    try {
      synchronized (this) {
        if (isClosed) {
          return NOT_COORDINATOR;
        }
        error = distrustingFailure(() -> take(groupId, action, operation));
      }
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      operation.sendResponses(UNKNOWN_SERVER_ERROR);
      return UNKNOWN_SERVER_ERROR;
    }
    Rebalance rebalance = operation.rebalance();
    if (rebalance != null && error == NONE) {
      LOG.info("Group {} rebalances, because {}", quote(groupId), rebalance.cause());
    }
    CompletableFuture<ErrorCode> outcome =
        error != NONE
            ? completedFuture(error)
            : operation.mustConfirmLeadership()
                ? log.whenCommittedAndStillLeader()
                : log.whenCommitted();
    outcome.thenAccept(logError -> operation.sendResponses(forClients(logError)));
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

  private ErrorCode take(
      String groupId, BiConsumer<Group, GroupOperation> action, GroupOperation operation) {
    Group group = groups.getOrCreate(groupId);
    long ownBytes = group.exists() ? 0 : group.retainedBytes();
    operation.setGrowthLimit(
        (lasting, active) -> budget.fitsOrWarn(ownBytes > 0, ownBytes + lasting, active));
    action.accept(group, operation);
    ErrorCode error;
    do {
      error = store(groupId, group, operation);
    } while (error == NONE && operation.runNextContinuation());
    Rebalance rebalance = operation.rebalance();
    if (rebalance != null && error == NONE) {
      group.setLastRebalance(rebalance);
    }
    TxnProducer txnProducer = operation.txnProducer();
    if (txnProducer != null && group.members().awaitsMarkerOf(txnProducer.producerId())) {
      groups.awaitMarker(txnProducer.producerId(), groupId);
    }
    if (groups.chargeOrRemove(groupId)) {
      timer.cancel(groupId);
    } else {
      timer.scheduleNoLaterThan(groupId, operation.timeoutCheckMs());
    }
    return error;
  }

  private ErrorCode store(String groupId, Group group, GroupOperation operation) {
    List<GroupRecord> records = operation.takeRecords();
    ErrorCode error = store(records, operation.txnProducer());
    if (error != NONE
        && records.get(0) instanceof GroupRecord.ClassicGeneration generation
        && generation.state() != null) {
      group.protocols().onGenerationAppendFailed(operation);
    }
    if (error == RECORD_LIST_TOO_LARGE && !(records.get(0) instanceof GroupRecord.Offset)) {
      LOG.warn(
          "Group {} cannot settle: its members and assignments are above max.message.bytes of __consumer_offsets. Raise that.",
          quote(groupId));
      return UNKNOWN_SERVER_ERROR;
    }
    return error;
  }

  private ErrorCode store(List<GroupRecord> records, @Nullable TxnProducer txnProducer) {
    ErrorCode error = records.isEmpty() ? NONE : log.append(records, txnProducer);
    if (error == NONE) {
      records.forEach(
          record -> groups.apply(record, txnProducer == null ? -1 : txnProducer.producerId()));
    } else if (error == RECORD_LIST_TOO_LARGE
        && records.size() > 1
        && records.stream().allMatch(GroupRecord::allowsBatchSplit)) {
      int half = records.size() / 2;
      error = store(records.subList(0, half), txnProducer);
      return error == NONE ? store(records.subList(half, records.size()), txnProducer) : error;
    }
    return error;
  }

  CompletableFuture<ErrorCode> writeMarker(TxnMarker marker) {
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

  private ErrorCode store(TxnMarker marker) {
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
    return groups.all().map(group -> group.members().asListedGroup()).toList();
  }

  /** Lets the event happen to each group in turn, with the lock free in between. */
  void runOnAll(BiConsumer<Group, GroupOperation> action) {
    List<String> groupIds;
    synchronized (this) {
      groupIds = groups.ids();
    }
    groupIds.forEach(groupId -> run(groupId, action));
  }

  @Override
  public void close() {
    GroupOperation operation = newStep();
    synchronized (this) {
      isClosed = true;
      account.close();
      timer.cancelAll();
      if (catchUpRetry != null) {
        catchUpRetry.cancel();
      }
      groups.all().forEach(group -> group.protocols().failWaitingRequests(operation));
      groups = new GroupTable(groupContext, account);
    }
    operation.sendResponses(NOT_COORDINATOR);
  }
}
