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
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.record.Marker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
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

  private final CoordinatorLog log;
  private final Surroundings surroundings;
  private final Clock clock;
  private final Alarms alarms;
  private GroupTable groups;
  private volatile long metadataBytes;
  private boolean isClosed;

  GroupShard(CoordinatorLog log, Surroundings surroundings, Clock clock) {
    this.log = log;
    this.surroundings = surroundings;
    this.clock = clock;
    groups = new GroupTable(surroundings);
    alarms =
        new Alarms(clock, groupId -> run(groupId, (group, step) -> group.protocols().expire(step)));
  }

  /** The size of what the members of all its groups sent with their joins. */
  long metadataBytes() {
    return metadataBytes;
  }

  @Override
  public void load() throws IOException {
    var found = new GroupTable(surroundings);
    log.replay(
        (key, value, producerId) -> found.apply(GroupRecord.decode(key, value), producerId),
        found::apply);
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

  /** Returns false, and does nothing, if the shard has been closed. */
  boolean run(String groupId, BiConsumer<Group, Step> event) {
    Step step = newStep();
    ErrorCode error;
    synchronized (this) {
      if (isClosed) {
        return false;
      }
      error = take(groupId, event, step);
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
    return true;
  }

  private ErrorCode take(String groupId, BiConsumer<Group, Step> event, Step step) {
    Group group = groups.get(groupId);
    long bytesBefore = group.members().metadataBytes();
    event.accept(group, step);
    ErrorCode error;
    do {
      error = store(groupId, group, step);
    } while (error == NONE && step.runSequel());
    Rebalance rebalance = step.rebalance();
    if (rebalance != null && error == NONE) {
      group.noteRebalance(rebalance);
    }
    metadataBytes = metadataBytes + group.members().metadataBytes() - bytesBefore;
    if (groups.dropIfBlank(groupId)) {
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
    synchronized (this) {
      ErrorCode error = isClosed ? NOT_LEADER_OR_FOLLOWER : log.append(marker);
      if (error != NONE) {
        return completedFuture(error);
      }
      groups.apply(marker);
    }
    return log.whenCommitted();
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
    return groups.all().stream().map(group -> group.members().summarize()).toList();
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
      groups.all().forEach(group -> group.protocols().abandon(step));
      alarms.cancelAll();
    }
    step.sendAnswers(NOT_COORDINATOR);
  }
}
