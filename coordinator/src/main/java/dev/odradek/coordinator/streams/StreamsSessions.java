package dev.odradek.coordinator.streams;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.membership.GroupOperation;
import java.util.List;

/**
 * Starts and ends the sessions of a streams group's members. Removing a member releases its tasks.
 */
public record StreamsSessions(StreamsGroupStore store, StreamsTargetBuilder targetBuilder) {

  /** Gives every member a full session, and a full rebalance timeout if it has tasks to revoke. */
  public void startAll(GroupOperation operation) {
    for (StreamsGroupMember member : store.members()) {
      member.deadlines.renewSession(targetBuilder.config().sessionTimeoutMs(), operation);
      member.resetRebalanceTimeout(operation);
    }
  }

  void leave(StreamsGroupMember member, int epoch, GroupOperation operation) {
    if (epoch == StreamsHeartbeat.STATIC_LEAVE_EPOCH) {
      store.appendAssignment(
          member.id, CurrentAssignment.of(epoch, member.assignment.assigned().keySet()), operation);
      operation.afterAppend(member.deadlines::cancelRebalanceTimeout);
    } else {
      store.removeMembers(List.of(member), "left", operation);
    }
    operation.afterAppend(this::onMembersGone);
  }

  public void expire(int index, GroupOperation operation) {
    if (store.hasMembers()) {
      List.copyOf(store.members())
          .get(index % store.members().size())
          .deadlines
          .renewSession(0, operation);
    }
  }

  /** Removes the members whose session or rebalance timeout has passed. */
  public void checkTimeouts(GroupOperation operation) {
    store.removeMembers(
        store.members().stream()
            .filter(member -> member.deadlines.checkExpired(operation))
            .toList(),
        "sent no heartbeat, or gave up no task, in time",
        operation);
    operation.afterAppend(this::onMembersGone);
  }

  private void onMembersGone() {
    targetBuilder.clearIfEmpty();
    // Static members that are away have stopped too. Otherwise each restart would be shut down
    // again.
    if (store.members().stream().allMatch(StreamsGroupMember::isAway)) {
      store.shutdownRequester = null;
    }
  }
}
