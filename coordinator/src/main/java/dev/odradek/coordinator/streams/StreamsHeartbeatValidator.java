package dev.odradek.coordinator.streams;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.INVALID_REQUEST;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static dev.odradek.protocol.ErrorCode.UNRELEASED_INSTANCE_ID;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks a heartbeat against its group before anything changes, so that a rejected one has no
 * effect.
 */
public record StreamsHeartbeatValidator(
    StreamsGroupStore store, StreamsTargetBuilder targetBuilder) {
  private static final String FALLEN_OUT =
      "The member has fallen out of the group. It has to drop its tasks and join again.";
  private static final String INSTANCE_IN_USE =
      "Another member has this group.instance.id. Stop it, or wait for its session to end.";

  /** Returns the member that sent the heartbeat or that it replaces, or null for a new one. */
  @Nullable StreamsGroupMember validate(StreamsHeartbeat heartbeat, GroupOperation operation)
      throws ApiException {
    StreamsGroupHeartbeatRequest request = heartbeat.request();
    StreamsGroupMember byId = store.find(request.memberId());
    StreamsGroupMember byInstance = store.findStatic(request.instanceId());
    if (heartbeat.isJoin()) {
      if (byInstance != null
          && !byInstance.equals(byId)
          && !(byInstance.isAway() && byId == null)) {
        throw new ApiException(UNRELEASED_INSTANCE_ID, INSTANCE_IN_USE);
      }
      StreamsGroupMember existing = byInstance != null ? byInstance : byId;
      if (existing == null && store.members().size() >= targetBuilder.config().maxSize()) {
        throw new ApiException(
            GROUP_MAX_SIZE_REACHED, "The group is full. Raise group.streams.max.size.");
      }
      checkTopology(requireNonNull(heartbeat.topology()));
      checkRoom(heartbeat, existing, operation);
      return existing;
    }
    StreamsGroupMember member = request.instanceId() == null ? byId : byInstance;
    if (member == null) {
      throw new ApiException(UNKNOWN_MEMBER_ID, FALLEN_OUT);
    }
    if (!member.equals(byId)) {
      throw new ApiException(FENCED_INSTANCE_ID, INSTANCE_IN_USE);
    }
    if (request.memberEpoch() > 0) {
      Set<TaskCopy> owned = heartbeat.owned();
      checkEpoch(request.memberEpoch(), member.assignment, owned);
      checkTasks(member, requireNonNullElse(owned, Set.of()));
      checkRoom(heartbeat, member, operation);
    }
    return member;
  }

  private void checkTopology(StreamsTopology sent) throws ApiException {
    if (store.hasTopology()
        && sent.epoch >= store.topology().epoch
        && !sent.isSameAs(store.topology())) {
      throw new ApiException(
          INVALID_REQUEST,
          "The group has another topology, and a topology cannot be updated. Delete the group, or use another application.id.");
    }
  }

  /**
   * The previous epoch is accepted from a member that missed a response, provided that it claims
   * only tasks that it is assigned.
   */
  private static void checkEpoch(
      int epoch, CurrentAssignment<TaskCopy> current, @Nullable Set<TaskCopy> owned)
      throws ApiException {
    Map<TaskCopy, Integer> assigned = current.assigned();
    if (epoch != current.epoch()
        && (epoch != current.previousEpoch()
            || owned == null
            || !owned.stream()
                .allMatch(
                    copy ->
                        assigned.containsKey(copy)
                            || assigned.containsKey(copy.task().active())))) {
      throw new ApiException(FENCED_MEMBER_EPOCH, FALLEN_OUT);
    }
  }

  private void checkTasks(StreamsGroupMember member, Set<TaskCopy> owned) throws ApiException {
    TaskLayout layout = targetBuilder.layout();
    for (TaskCopy copy : owned) {
      // A member may still own a task of a topic that has been created again with fewer partitions.
      if (layout.isReady() && !layout.has(copy.task()) && !member.assignment.owns(copy)) {
        throw new ApiException(
            INVALID_REQUEST,
            "The topology has no task %d in subtopology %s."
                .formatted(copy.task().partition(), quote(copy.task().subtopologyId())));
      }
    }
  }

  /** The {@link StreamsTargetBuilder} checks the budget again before it assigns more tasks. */
  private void checkRoom(
      StreamsHeartbeat heartbeat, @Nullable StreamsGroupMember existing, GroupOperation operation)
      throws ApiException {
    StreamsGroupHeartbeatRequest request = heartbeat.request();
    StreamsGroupMember before = existing != null ? existing : new StreamsGroupMember("");
    long moreOffsets =
        (request.taskOffsets() == null ? 0L : request.taskOffsets().size() - before.offsets.size())
            + (request.taskEndOffsets() == null
                ? 0
                : request.taskEndOffsets().size() - before.endOffsets.size());
    long memberBytes =
        (existing == null ? StreamsGroupMember.BASE_BYTES : 0)
            + (HeapSizes.of(request.memberId()) - HeapSizes.of(before.id))
            + (heartbeat.updateMetadata(before.metadata).sizeBytes() - before.metadata.sizeBytes())
            + moreOffsets * StreamsGroupMember.TASK_BYTES;
    long topologyBytes =
        store.hasTopology() || heartbeat.topology() == null ? 0 : heartbeat.topology().sizeBytes();
    if (!operation.growthLimit().allows(topologyBytes, memberBytes)) {
      throw new ApiException(
          GROUP_MAX_SIZE_REACHED,
          "The broker's heap has no room for this member. Delete groups that are not in use, or give the broker a larger heap.");
    }
  }
}
