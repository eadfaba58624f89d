package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.INVALID_COMMIT_OFFSET_SIZE;
import static dev.odradek.protocol.ErrorCode.KAFKA_STORAGE_ERROR;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.odradek.protocol.ErrorCode.RECORD_LIST_TOO_LARGE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.group.Group;
import dev.odradek.coordinator.group.GroupSettings;
import dev.odradek.coordinator.group.Step;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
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
    found.keySet().forEach(groupId -> run(groupId, Group::resume));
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
      event.accept(group, step);
      ErrorCode error = store(group, step);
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

  private ErrorCode store(Group group, Step step) {
    ErrorCode error = step.records().isEmpty() ? NONE : log.append(step.records());
    if (error == NONE) {
      step.records().forEach(group::apply);
    } else if (step.records().stream().anyMatch(GroupRecord.Generation.class::isInstance)) {
      group.onGenerationNotStored(step);
    }
    return error;
  }

  /** Group clients give up on an error that they do not expect. */
  private static ErrorCode forClients(ErrorCode logError) {
    return switch (logError) {
      case NONE -> NONE;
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

  /** Removes the offsets of every topic that no longer exists. */
  void forgetDeletedTopics(Supplier<ClusterSnapshot> latest) {
    Map<String, List<TopicPartition>> committed = new HashMap<>();
    synchronized (this) {
      groups.forEach((id, group) -> committed.put(id, List.copyOf(group.offsets().keySet())));
    }
    // One at a time, because all of a group's tombstones might not fit in a batch.
    committed.forEach(
        (groupId, partitions) ->
            partitions.forEach(partition -> forgetIfDeleted(groupId, partition, latest)));
  }

  private void forgetIfDeleted(
      String groupId, TopicPartition partition, Supplier<ClusterSnapshot> latest) {
    run(
        groupId,
        (group, step) -> {
          OffsetCommitValue commit = group.offsets().get(partition);
          if (commit != null && latest.get().topic(commit.topicId()) == null) {
            step.store(new GroupRecord.Offset(groupId, partition, null));
          }
        });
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
