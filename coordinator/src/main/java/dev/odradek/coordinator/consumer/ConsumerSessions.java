package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.NONE;

import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Starts and ends the sessions of a consumer group's members, outside their heartbeats. Removing a
 * member releases its partitions at once, so a dead member holds up a reconciliation only until its
 * timeout.
 */
public record ConsumerSessions(
    ConsumerGroupStore store, TargetAssignmentBuilder targetBuilder, GroupContext groupContext) {

  /**
   * Gives every member a full session, and a full rebalance timeout if it has partitions to revoke.
   */
  public void startAll(GroupOperation operation) {
    for (ConsumerGroupMember member : store.members()) {
      member.renewSession(groupContext.sessionTimeoutMs(store.groupId), operation);
      if (!member.assignment.pendingRevocation().isEmpty()) {
        member.startRebalanceTimeout(operation);
      }
    }
  }

  /**
   * LeaveGroup, from a classic member or an admin client. Returns an error code for each member.
   */
  public List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation) {
    Set<ConsumerGroupMember> removed = new LinkedHashSet<>();
    List<ErrorCode> errors = new ArrayList<>();
    for (MemberIdentity identity : leaving) {
      ConsumerGroupMember member = store.find(identity.memberId(), identity.groupInstanceId());
      // An admin client removes a static member by its instance id alone.
      ErrorCode error =
          member != null && identity.memberId().isEmpty()
              ? NONE
              : store.validate(identity.memberId(), identity.groupInstanceId());
      if (error == NONE) {
        removed.add(member);
      }
      errors.add(error);
    }
    removeMembers(removed, "left", operation);
    return errors;
  }

  public void expire(int index, GroupOperation operation) {
    if (store.hasMembers()) {
      List.copyOf(store.members()).get(index % store.members().size()).expireSession(operation);
    }
  }

  /** Removes the members whose session or rebalance timeout has passed. */
  public void checkTimeouts(GroupOperation operation) {
    List<ConsumerGroupMember> expired =
        store.members().stream()
            .filter(member -> member.deadlines.checkExpired(operation))
            .toList();
    store.lostPartitions.expire(operation);
    for (ConsumerGroupMember member : expired) {
      store.lostPartitions.add(member, member.assignment.all().toList(), operation);
    }
    removeMembers(expired, "sent no heartbeat, or gave up no partition, in time", operation);
  }

  private void removeMembers(
      Collection<ConsumerGroupMember> members, String action, GroupOperation operation) {
    store.removeMembers(members, action, operation);
    operation.afterAppend(targetBuilder::clearIfEmpty);
  }
}
