package dev.odradek.coordinator;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_COMMIT_OFFSET_SIZE;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_SERVER_ERROR;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.GroupSettings;
import dev.odradek.coordinator.group.Step;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The groups of one offsets partition, during one leader epoch.
 *
 * <p>A step's records are applied as soon as they are appended, and its answers wait until the log
 * is committed up to there. So no client sees what a later coordinator might not have.
 */
final class Shard {
  private static final Logger LOG = LoggerFactory.getLogger(Shard.class);

  private record Alarm(long dueMs, Clock.Timer timer) {}

  private final int leaderEpoch;
  private final CoordinatorLog log;
  private final GroupSettings settings;
  private final Clock clock;
  private final Map<String, Group> groups = new HashMap<>();
  private final Map<String, Alarm> alarms = new HashMap<>();
  private final CompletableFuture<ErrorCode> loaded = new CompletableFuture<>();
  private volatile long metadataBytes;
  private boolean isClosed;

  Shard(int leaderEpoch, CoordinatorLog log, GroupSettings settings, Clock clock) {
    this.leaderEpoch = leaderEpoch;
    this.log = log;
    this.settings = settings;
    this.clock = clock;
  }

  int leaderEpoch() {
    return leaderEpoch;
  }

  /** The size of what the members of all its groups sent with their joins. */
  long metadataBytes() {
    return metadataBytes;
  }

  /** Completes with NONE once the groups can be used. */
  CompletableFuture<ErrorCode> loaded() {
    return loaded;
  }

  void load(TopicPartition partition) {
    Map<String, Group> found = new HashMap<>();
    try {
      log.replay(
          (key, value) -> {
            GroupRecord record = GroupRecord.decode(key, value);
            found.computeIfAbsent(record.groupId(), id -> new Group(id, settings)).apply(record);
          });
    } catch (IOException | MalformedException e) {
      if (loaded.complete(COORDINATOR_NOT_AVAILABLE)) {
        LOG.error("The groups of {} stay offline: {}", partition, e.toString());
      }
      return;
    }
    synchronized (this) {
      groups.putAll(found);
    }
    runOnAll(Group::resume);
    loaded.complete(NONE);
  }

  /** Returns false, and does nothing, if the shard has been closed. */
  boolean run(String groupId, BiConsumer<Group, Step> event) {
    var step = new Step(clock.monotonicMs(), clock.wallMs());
    CompletableFuture<ErrorCode> outcome;
    synchronized (this) {
      if (isClosed) {
        return false;
      }
      Group group = groups.get(groupId);
      group = group == null ? new Group(groupId, settings) : group;
      long bytesBefore = group.metadataBytes();
      event.accept(group, step);
      ErrorCode error = store(groupId, group, step);
      metadataBytes = metadataBytes + group.metadataBytes() - bytesBefore;
      outcome = error == NONE ? log.whenCommitted() : completedFuture(error);
      if (group.exists()) {
        groups.put(groupId, group);
        setAlarm(groupId, step);
      } else {
        groups.remove(groupId);
        cancel(alarms.remove(groupId));
      }
    }
    outcome.thenAccept(error -> step.sendAnswers(forClients(error)));
    return true;
  }

  private ErrorCode store(String groupId, Group group, Step step) {
    List<GroupRecord> records = step.records();
    if (records.stream().allMatch(GroupRecord::isRemoval)) {
      // One at a time, because all of a group's might not fit in a batch.
      ErrorCode error = NONE;
      for (int i = 0; i < records.size() && error == NONE; i++) {
        error = store(group, List.of(records.get(i)));
      }
      return error;
    }
    ErrorCode error = store(group, records);
    if (error != NONE && records.stream().anyMatch(GroupRecord.Generation.class::isInstance)) {
      if (error == RECORD_LIST_TOO_LARGE) {
        LOG.warn(
            "Group {} cannot settle: its members and assignments are above max.message.bytes of __consumer_offsets. Raise that.",
            quote(groupId));
        error = UNKNOWN_SERVER_ERROR;
      }
      group.onGenerationNotStored(step);
    }
    return error;
  }

  private ErrorCode store(Group group, List<GroupRecord> records) {
    ErrorCode error = log.append(records);
    if (error == NONE) {
      records.forEach(group::apply);
    }
    return error;
  }

  /** Group clients give up on an error that they do not expect. */
  private static ErrorCode forClients(ErrorCode logError) {
    return switch (logError) {
      case NONE, UNKNOWN_SERVER_ERROR -> logError;
      case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> NOT_COORDINATOR;
      case RECORD_LIST_TOO_LARGE -> INVALID_COMMIT_OFFSET_SIZE;
      default -> COORDINATOR_NOT_AVAILABLE;
    };
  }

  /** A group has one timer, for its earliest deadline. Ringing too early does no harm. */
  private void setAlarm(String groupId, Step step) {
    Alarm set = alarms.get(groupId);
    if (step.wakeMs() < (set == null ? Step.NEVER : set.dueMs())) {
      cancel(set);
      Clock.Timer timer = clock.schedule(step.wakeMs() - step.nowMs(), () -> ring(groupId));
      alarms.put(groupId, new Alarm(step.wakeMs(), timer));
    }
  }

  private void ring(String groupId) {
    run(
        groupId,
        (group, step) -> {
          cancel(alarms.remove(groupId));
          group.expire(step);
        });
  }

  private static void cancel(@Nullable Alarm alarm) {
    if (alarm != null) {
      alarm.timer().cancel();
    }
  }

  synchronized List<ListedGroup> list() {
    return groups.values().stream().map(Group::summarize).toList();
  }

  /** Lets the event happen to each group in turn, with the lock free in between. */
  void runOnAll(BiConsumer<Group, Step> event) {
    List<String> groupIds;
    synchronized (this) {
      groupIds = List.copyOf(groups.keySet());
    }
    groupIds.forEach(groupId -> run(groupId, event));
  }

  void close() {
    var step = new Step(clock.monotonicMs(), clock.wallMs());
    synchronized (this) {
      isClosed = true;
      groups.values().forEach(group -> group.abandon(step));
      alarms.values().forEach(Shard::cancel);
    }
    loaded.complete(NOT_COORDINATOR);
    step.sendAnswers(NOT_COORDINATOR);
  }
}
