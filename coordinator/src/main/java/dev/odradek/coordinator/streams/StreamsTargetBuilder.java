package dev.odradek.coordinator.streams;

import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.StreamsGroupConfig;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a streams group's target assignment up to date. Every heartbeat calls {@link #maybeUpdate},
 * which bumps the group epoch if the topics or the group's config have changed, and runs the
 * assignor if the group epoch is ahead of the assignment epoch. While the topics do not fit the
 * topology, every target is empty.
 */
public final class StreamsTargetBuilder {
  /**
   * A larger group waits between runs of the assignor, or n joins would cost n runs over n members.
   */
  private static final int MAX_UNTHROTTLED_GROUP_SIZE = 100;

  private static final int MIN_INTERVAL_MS = 200;

  private record Cached(ClusterSnapshot cluster, TaskLayout layout, long hash) {}

  private final StreamsGroupStore store;
  private final GroupContext groupContext;
  private @Nullable Cached cached;
  private long delayedUntilMs = Long.MIN_VALUE;
  private long throttledUntilMs = Long.MIN_VALUE;
  private long expectChangeUntilMs = Long.MIN_VALUE;
  private boolean lacksRoom;

  public StreamsTargetBuilder(StreamsGroupStore store, GroupContext groupContext) {
    this.store = store;
    this.groupContext = groupContext;
  }

  StreamsGroupConfig config() {
    return groupContext.streamsConfig(store.groupId);
  }

  TaskLayout layout() {
    return current().layout();
  }

  @SuppressWarnings("ReferenceEquality") // Every metadata change makes a new snapshot.
  private Cached current() {
    ClusterSnapshot cluster = groupContext.cluster().get();
    if (cached != null && cached.cluster() == cluster) {
      return cached;
    }
    TaskLayout layout = TaskLayout.of(store.topology(), cluster);
    var fresh = new Cached(cluster, layout, layout.hash());
    // An empty group must not keep an old snapshot in the heap, and may get another topology.
    cached = store.hasMembers() ? fresh : null;
    return fresh;
  }

  void clearIfEmpty() {
    if (!store.hasMembers()) {
      cached = null;
    }
  }

  void startInitialDelay(GroupOperation operation) {
    delayedUntilMs = operation.nowMs() + config().initialRebalanceDelayMs();
  }

  /** Returns why the members have to wait for their targets, or null if they do not. */
  @Nullable String delayCause(GroupOperation operation) {
    if (operation.nowMs() < delayedUntilMs) {
      return "The group waits for more members, for streams.initial.rebalance.delay.ms.";
    }
    return lacksRoom
        ? "The broker's heap has no room for the group's tasks. Delete groups that are not in use, or give the broker a larger heap."
        : null;
  }

  /**
   * Changes come in bursts, as when an application starts, so each makes another likely for a
   * while.
   */
  void onChange(GroupOperation operation) {
    expectChangeUntilMs = operation.nowMs() + config().heartbeatIntervalMs();
  }

  boolean expectsChange(GroupOperation operation) {
    return operation.nowMs() < expectChangeUntilMs
        || (store.isTargetAssignmentStale() && !lacksRoom);
  }

  void maybeUpdate(GroupOperation operation) {
    Cached current = current();
    TaskLayout layout = current.layout();
    StreamsGroupConfig config = config();
    long hash =
        (current.hash() * 31 + config.standbyReplicas()) * 31 + config.rackAwareTags().hashCode();
    if (hash != store.metadataHash() || layout.isReady() != store.isReady()) {
      int epoch = store.groupEpoch();
      if (!store.isTargetAssignmentStale()) {
        operation.recordRebalance("its topics or its config have changed");
        epoch++;
      }
      store.appendGroupEpoch(epoch, hash, layout.isReady(), operation);
      operation.afterAppend(store.endpoints::onChange);
    }
    operation.afterAppend(() -> maybeAssign(layout, config, operation));
  }

  private void maybeAssign(TaskLayout layout, StreamsGroupConfig config, GroupOperation operation) {
    if (!store.isTargetAssignmentStale()
        || operation.nowMs() < Math.max(delayedUntilMs, throttledUntilMs)) {
      return;
    }
    Collection<Subtopology> subtopologies = store.topology().subtopologies();
    List<Task> tasks = subtopologies.stream().flatMap(layout::tasksOf).toList();
    List<Task> stateful =
        subtopologies.stream().filter(Subtopology::isStateful).flatMap(layout::tasksOf).toList();
    Collection<StreamsGroupMember> members = store.members();
    long processes = members.stream().map(StreamsGroupMember::process).distinct().count();
    long moreCopies =
        tasks.size()
            + stateful.size() * Math.min(config.standbyReplicas(), processes - 1)
            - members.stream().mapToLong(member -> member.target.size()).sum();
    // Each copy is in a target, and then in a current assignment too.
    lacksRoom = !operation.growthLimit().allows(0, 2 * moreCopies * StreamsGroupMember.TASK_BYTES);
    if (lacksRoom) {
      return;
    }
    StickyTaskAssignor.assign(members, tasks, stateful, config)
        .forEach(
            (member, target) -> {
              if (!target.equals(member.target)) {
                store.appendTarget(member.id, target, operation);
              }
            });
    store.appendAssignmentEpoch(store.groupEpoch(), operation);
    onChange(operation);
    throttledUntilMs =
        operation.nowMs() + (members.size() > MAX_UNTHROTTLED_GROUP_SIZE ? MIN_INTERVAL_MS : 0);
  }
}
