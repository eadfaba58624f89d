package dev.odradek.coordinator;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.INVALID_COMMIT_OFFSET_SIZE;
import static dev.odradek.protocol.ErrorCode.INVALID_PRODUCER_EPOCH;
import static dev.odradek.protocol.ErrorCode.INVALID_TXN_STATE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.coordinator.runtime.CoordinatorShard;
import dev.odradek.coordinator.runtime.ShardRuntime;
import dev.odradek.coordinator.runtime.TxnProducer;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.record.TxnMarker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The groups of one partition of {@code __consumer_offsets}. It runs each request or timeout as a
 * {@link GroupOperation}, and has the {@link ShardRuntime} carry out what the group decided.
 */
final class GroupShard implements CoordinatorShard<GroupRecord> {
  private static final Logger LOG = LoggerFactory.getLogger(GroupShard.class);

  /**
   * How an operation went.
   *
   * @param shardError why the action did not run to its end, or {@code NONE}
   * @param appendError why the log did not take its records, or {@code NONE}
   */
  private record Result(ErrorCode shardError, ErrorCode appendError) {}

  private final ShardRuntime<GroupRecord, GroupShard> runtime;
  private final GroupContext groupContext;
  private final CoordinatorBudget budget;
  private final GroupTable groups;

  GroupShard(
      ShardRuntime<GroupRecord, GroupShard> runtime,
      GroupContext groupContext,
      CoordinatorBudget budget) {
    this.runtime = runtime;
    this.groupContext = groupContext;
    this.budget = budget;
    groups = new GroupTable(groupContext, runtime.account());
  }

  @Override
  public GroupRecord decode(byte[] key, byte @Nullable [] value) {
    return GroupRecord.decode(key, value);
  }

  @Override
  public void apply(GroupRecord record, long producerId) {
    groups.apply(record, producerId);
  }

  @Override
  public void replay(GroupRecord record, long producerId) {
    groups.replay(record, producerId);
  }

  @Override
  public void applyMarker(TxnMarker marker) {
    groups.apply(marker);
  }

  /**
   * Returns true if there are offsets of an unknown topic. The previous coordinator may have known
   * a topic that this broker has not heard of yet, so only current metadata shows that it was
   * deleted.
   */
  @Override
  public boolean needsLatestMetadata() {
    ClusterSnapshot cluster = groupContext.cluster().get();
    return !groups
        .all()
        .allMatch(
            group ->
                group.offsets().areAllTopicsKnown(cluster)
                    && group.members().areAllTopicsKnown(cluster));
  }

  @Override
  public void onLoaded() {
    // All groups are restored under one hold of the lock. Otherwise offset expiry could mistake a
    // group whose members are not restored yet for an empty one.
    for (String groupId : groups.ids()) {
      runLocked(groupId, Group::onLoaded, newOperation());
    }
    runtime.afterUnlock(this::deleteOffsetsOfDeletedTopics);
  }

  @Override
  public void onTimer(String groupId) {
    run(groupId, (group, operation) -> group.protocols().checkTimeouts(operation));
  }

  @Override
  public void onUnloaded() {
    GroupOperation operation = newOperation();
    groups.all().forEach(group -> group.protocols().failWaitingRequests(operation));
    groups.clear();
    runtime.afterUnlock(() -> operation.sendResponses(NOT_COORDINATOR));
  }

  /**
   * Runs an action on a group, and sends its responses once the log is committed. Returns {@code
   * NONE} if the action ran to its end, and otherwise the error for its request.
   */
  ErrorCode run(String groupId, BiConsumer<Group, GroupOperation> action) {
    GroupOperation operation = newOperation();
    Result result =
        runtime.execute(
            () -> new Result(NONE, runLocked(groupId, action, operation)),
            error -> new Result(error, NONE));
    if (result.shardError() != NONE) {
      operation.sendResponses(result.shardError());
    } else if (result.appendError() != NONE) {
      operation.sendResponses(toClientError(result.appendError()));
    } else {
      Rebalance rebalance = operation.rebalance();
      if (rebalance != null) {
        LOG.info("Group {} rebalances, because {}", quote(groupId), rebalance.cause());
      }
      runtime
          .whenCommitted(operation.mustConfirmLeadership())
          .thenAccept(logError -> operation.sendResponses(toClientError(logError)));
    }
    return result.shardError();
  }

  /**
   * Runs the action and then its continuations, with an append after each. Returns the first failed
   * append's error.
   */
  private ErrorCode runLocked(
      String groupId, BiConsumer<Group, GroupOperation> action, GroupOperation operation) {
    Group group = groups.getOrCreate(groupId);
    long newGroupBytes = group.exists() ? 0 : group.retainedBytes();
    operation.setGrowthLimit(
        (retainedBytes, activeBytes) ->
            budget.fitsOrWarn(newGroupBytes > 0, newGroupBytes + retainedBytes, activeBytes));
    action.accept(group, operation);
    ErrorCode error;
    do {
      error = appendRecords(groupId, group, operation);
    } while (error == NONE && operation.runNextContinuation());
    Rebalance rebalance = operation.rebalance();
    if (rebalance != null && error == NONE) {
      group.setLastRebalance(rebalance);
    }
    // A transaction whose offsets were rejected has no record here, but the group may need its
    // marker.
    TxnProducer txnProducer = operation.txnProducer();
    if (txnProducer != null && group.members().awaitsMarkerOf(txnProducer.producerId())) {
      groups.awaitMarker(txnProducer.producerId(), groupId);
    }
    if (groups.chargeOrRemove(groupId)) {
      runtime.timer().cancel(groupId);
    } else {
      runtime.timer().scheduleNoLaterThan(groupId, operation.timeoutCheckMs());
    }
    return error;
  }

  private ErrorCode appendRecords(String groupId, Group group, GroupOperation operation) {
    List<GroupRecord> records = operation.takeRecords();
    ErrorCode error = runtime.append(records, operation.txnProducer());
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

  /** Adds the errors that are particular to offset commits to those of every coordinator. */
  private static ErrorCode toClientError(ErrorCode logError) {
    return switch (logError) {
      case UNKNOWN_SERVER_ERROR, INVALID_PRODUCER_EPOCH, INVALID_TXN_STATE -> logError;
      case RECORD_LIST_TOO_LARGE -> INVALID_COMMIT_OFFSET_SIZE;
      default -> ShardRuntime.toClientError(logError);
    };
  }

  private GroupOperation newOperation() {
    return new GroupOperation(runtime.clock().monotonicMs(), runtime.clock().wallMs());
  }

  /** Runs the action on each group in turn, and releases the lock in between. */
  void runOnAll(BiConsumer<Group, GroupOperation> action) {
    runtime.read(groups::ids, List.<String>of()).forEach(groupId -> run(groupId, action));
  }

  void deleteOffsetsOfDeletedTopics() {
    runOnAll(
        (group, operation) -> {
          ClusterSnapshot cluster = groupContext.cluster().get();
          group.offsets().deleteOffsetsOfDeletedTopics(cluster, operation);
          group.members().forgetDeletedTopics(cluster, operation);
        });
  }

  CompletableFuture<ErrorCode> writeMarker(TxnMarker marker) {
    return runtime.writeMarker(marker);
  }

  List<ListedGroup> list() {
    return runtime.read(
        () -> groups.all().map(group -> group.members().asListedGroup()).toList(), List.of());
  }

  void readAll(Consumer<Group> reader) {
    runtime.read(
        () -> {
          groups.all().forEach(reader);
          return true;
        },
        false);
  }
}
