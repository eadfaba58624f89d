package dev.odradek.coordinator.streams;

import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.CurrentAssignment;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.StreamsGroupConfig;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.platform.Sanitizer;
import dev.odradek.protocol.message.StreamsGroupHeartbeatRequest;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse.Status;
import dev.odradek.protocol.message.StreamsGroupHeartbeatResponse.TaskIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Serves StreamsGroupHeartbeat, in the same steps as a consumer group serves its heartbeat. Each
 * sees the records of those before it:
 *
 * <ol>
 *   <li>The {@link StreamsHeartbeatValidator} checks the request.
 *   <li>The group's topology and changes to the member are stored.
 *   <li>The {@link StreamsTargetBuilder} brings the target assignment up to date.
 *   <li>The {@link TaskReconciler} takes the member one step towards its target.
 * </ol>
 */
public record StreamsHeartbeatProcessor(
    StreamsGroupStore store, StreamsTargetBuilder targetBuilder) {

  /**
   * Processes the heartbeat.
   *
   * @param onAccepted runs before the first record is added, unless the heartbeat is rejected
   */
  public void process(
      StreamsHeartbeat heartbeat,
      Runnable onAccepted,
      PendingResponse<StreamsGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    StreamsGroupHeartbeatRequest request = heartbeat.request();
    StreamsGroupMember existing;
    try {
      existing = new StreamsHeartbeatValidator(store, targetBuilder).validate(heartbeat, operation);
    } catch (ApiException rejection) {
      operation.respond(
          pending,
          pending.errorResponse().apply(rejection.error()).errorMessage(rejection.getMessage()));
      return;
    }
    onAccepted.run();
    var response = new StreamsGroupHeartbeatResponse().memberId(request.memberId());
    if (request.memberEpoch() < 0) {
      noteShutdownRequest(request);
      new StreamsSessions(store, targetBuilder)
          .leave(requireNonNull(existing), request.memberEpoch(), operation);
      operation.respond(pending, response.memberEpoch(request.memberEpoch()));
      return;
    }
    addOrUpdateMember(heartbeat, existing, operation);
    operation.afterAppend(
        () -> {
          store.updateMember(
              request.memberId(), member -> heartbeat.updateOffsets(member, store.topology()));
          store
              .member(request.memberId())
              .deadlines
              .renewSession(targetBuilder.config().sessionTimeoutMs(), operation);
          noteShutdownRequest(request);
          targetBuilder.maybeUpdate(operation);
        });
    operation.afterAppend(() -> reconcile(heartbeat, response, operation));
    operation.afterAppend(
        pending, () -> operation.respond(pending, complete(heartbeat, response, operation)));
  }

  private void noteShutdownRequest(StreamsGroupHeartbeatRequest request) {
    if (request.shutdownApplication() && store.shutdownRequester == null) {
      store.shutdownRequester = request.memberId();
    }
  }

  private void addOrUpdateMember(
      StreamsHeartbeat heartbeat, @Nullable StreamsGroupMember existing, GroupOperation operation) {
    String memberId = heartbeat.request().memberId();
    if (!store.hasTopology() && heartbeat.topology() != null) {
      store.appendTopology(heartbeat.topology(), operation);
    }
    if (existing == null) {
      if (!store.hasMembers()) {
        targetBuilder.startInitialDelay(operation);
      }
      store.appendMetadata(
          memberId, heartbeat.updateMetadata(StreamsMemberMetadata.BLANK), operation);
      store.appendNextEpoch(Rebalance.describeMember(memberId) + " joined", operation);
      return;
    }
    StreamsMemberMetadata metadata = heartbeat.updateMetadata(existing.metadata);
    boolean isReplaced = !existing.id.equals(memberId);
    if (isReplaced) {
      store.appendTombstones(existing, operation);
      store.appendTarget(memberId, existing.target, operation);
    }
    if (heartbeat.isJoin()
        && (isReplaced || !metadata.processId().equals(existing.metadata.processId()))) {
      // A member in another process acquires its tasks anew, as that process may have copies of
      // them.
      boolean isSameProcess = metadata.processId().equals(existing.metadata.processId());
      store.appendAssignment(
          memberId,
          CurrentAssignment.of(
              0, isSameProcess ? existing.assignment.assigned().keySet() : Set.of()),
          operation);
    }
    if (isReplaced || !metadata.equals(existing.metadata)) {
      store.appendMetadata(memberId, metadata, operation);
    }
    if (!metadata.isAssignedLike(existing.metadata)) {
      store.appendNextEpoch(
          Rebalance.describeMember(memberId) + " changed its process or its tags", operation);
    }
  }

  private void reconcile(
      StreamsHeartbeat heartbeat,
      StreamsGroupHeartbeatResponse response,
      GroupOperation operation) {
    StreamsGroupMember member = store.member(heartbeat.request().memberId());
    Set<TaskCopy> owned = heartbeat.owned();
    CurrentAssignment<TaskCopy> next =
        store.reconciler.next(member, store.assignmentEpoch(), owned);
    Set<TaskCopy> assigned = next.assigned().keySet();
    boolean hasChanged = !assigned.equals(member.assignment.assigned().keySet());
    if (!next.equals(member.assignment)) {
      store.appendAssignment(member.id, next, operation);
      operation.afterAppend(() -> member.resetRebalanceTimeout(operation));
    }
    if (hasChanged) {
      targetBuilder.onChange(operation);
    }
    // No record shows that this is still the coordinator, and its successor may have moved these
    // tasks.
    if (!hasChanged && owned != null && !owned.containsAll(assigned)) {
      operation.confirmLeadership();
    }
    // A member that reports other tasks than it is assigned may have missed a response.
    if (heartbeat.isJoin() || hasChanged || (owned != null && !owned.equals(assigned))) {
      BiFunction<String, List<Integer>, TaskIds> toIds =
          (id, partitions) -> new TaskIds().subtopologyId(id).partitions(partitions);
      response
          .activeTasks(TaskCopy.bySubtopology(assigned, true, toIds))
          .standbyTasks(TaskCopy.bySubtopology(assigned, false, toIds))
          .warmupTasks(List.of());
    }
  }

  private StreamsGroupHeartbeatResponse complete(
      StreamsHeartbeat heartbeat,
      StreamsGroupHeartbeatResponse response,
      GroupOperation operation) {
    StreamsGroupMember member = store.member(heartbeat.request().memberId());
    StreamsGroupConfig config = targetBuilder.config();
    TaskLayout layout = targetBuilder.layout();
    heartbeat.onMissingTopics().accept(layout.missingTopics());
    store.endpoints.addTo(
        response, member, heartbeat.request().endpointInformationEpoch(), store, layout);
    // A client gives up on missing source topics after two intervals, so a group that is not ready
    // keeps the full one.
    boolean isChangeLikely =
        layout.isReady()
            && (member.assignment.hasUnreleased() || targetBuilder.expectsChange(operation));
    return response
        .memberEpoch(member.assignment.epoch())
        .heartbeatIntervalMs(
            isChangeLikely
                ? Math.min(config.heartbeatIntervalMs(), GroupContext.SHORT_HEARTBEAT_INTERVAL_MS)
                : config.heartbeatIntervalMs())
        .taskOffsetIntervalMs(config.taskOffsetIntervalMs())
        .acceptableRecoveryLag(config.acceptableRecoveryLag())
        .status(
            statusesOf(
                member,
                layout,
                heartbeat.version() >= 1 ? config.rackAwareTags() : List.of(),
                operation));
  }

  private List<Status> statusesOf(
      StreamsGroupMember member,
      TaskLayout layout,
      List<String> requiredTags,
      GroupOperation operation) {
    List<Status> statuses = new ArrayList<>(0);
    if (member.metadata.topologyEpoch() < store.topology().epoch) {
      statuses.add(
          StreamsStatus.STALE_TOPOLOGY.withDetail(
              "The member has topology epoch %d, and the group has %d."
                  .formatted(member.metadata.topologyEpoch(), store.topology().epoch)));
    }
    String delayCause = targetBuilder.delayCause(operation);
    if (delayCause != null) {
      statuses.add(StreamsStatus.ASSIGNMENT_DELAYED.withDetail(delayCause));
    }
    if (layout.problem() != null) {
      statuses.add(layout.problem());
    }
    if (store.shutdownRequester != null) {
      statuses.add(
          StreamsStatus.SHUTDOWN_APPLICATION.withDetail(
              "The application shuts down, because "
                  + Rebalance.describeMember(store.shutdownRequester)
                  + " asked for that."));
    }
    List<String> missingTags =
        requiredTags.stream()
            .filter(key -> !member.metadata.tags().containsKey(key))
            .map(Sanitizer::quote)
            .toList();
    if (!missingTags.isEmpty()) {
      statuses.add(
          StreamsStatus.MISSING_CLIENT_TAGS.withDetail(
              "Standbys are placed by the client tags "
                  + StreamsStatus.listOf(missingTags)
                  + ". Set each as client.tag.<name>."));
    }
    return statuses;
  }
}
