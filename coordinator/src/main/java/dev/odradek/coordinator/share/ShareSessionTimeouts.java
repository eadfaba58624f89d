package dev.odradek.coordinator.share;

import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.metadata.config.ShareGroupConfigKeys;
import java.util.List;

/** Removes the members of a share group that have stopped sending heartbeats. */
public record ShareSessionTimeouts(ShareGroupStore store, GroupContext groupContext) {
  private static final int RETRY_MS = 1000;

  public void renewAll(GroupOperation operation) {
    store.members().forEach(member -> renew(member, operation));
  }

  void renew(ShareGroupMember member, GroupOperation operation) {
    int timeoutMs =
        GroupConfigKeys.valueOf(
            ShareGroupConfigKeys.SESSION_TIMEOUT_MS,
            groupContext.groupConfig(store.groupId),
            groupContext.config().share().get().sessionTimeoutMs());
    member.sessionDeadlineMs = operation.scheduleTimeoutCheck(operation.nowMs() + timeoutMs);
  }

  public void expire(int index, GroupOperation operation) {
    if (store.hasMembers()) {
      List.copyOf(store.members()).get(index % store.members().size()).sessionDeadlineMs =
          operation.scheduleTimeoutCheck(operation.nowMs());
    }
  }

  public void check(GroupOperation operation) {
    List<ShareGroupMember> expired =
        store.members().stream()
            .filter(member -> member.sessionDeadlineMs <= operation.nowMs())
            .toList();
    // A removal is retried if its append fails.
    store
        .members()
        .forEach(
            member ->
                operation.scheduleTimeoutCheck(
                    member.sessionDeadlineMs <= operation.nowMs()
                        ? operation.nowMs() + RETRY_MS
                        : member.sessionDeadlineMs));
    store.removeMembers(expired, "sent no heartbeat in time", operation);
  }
}
