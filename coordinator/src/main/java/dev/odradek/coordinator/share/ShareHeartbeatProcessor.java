package dev.odradek.coordinator.share;

import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.record.ShareGroupRecord;
import dev.odradek.metadata.admin.ApiException;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.GroupConfigKeys;
import dev.odradek.metadata.config.ShareGroupConfigKeys;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.message.ShareGroupCurrentMemberAssignmentValue;
import dev.odradek.protocol.message.ShareGroupHeartbeatRequest;
import dev.odradek.protocol.message.ShareGroupHeartbeatResponse;
import dev.odradek.protocol.message.ShareGroupMemberMetadataValue;
import dev.odradek.protocol.message.ShareGroupMetadataValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.ShareGroupTargetAssignmentMetadataValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves ShareGroupHeartbeat. Several members may have one partition, so nobody waits for a
 * revocation: each heartbeat brings the target assignment up to date, and its member takes its
 * target at once.
 */
public record ShareHeartbeatProcessor(ShareGroupStore store, GroupContext groupContext) {
  /** The heartbeat interval while a member's assignment is likely to change. */
  private static final int SHORT_INTERVAL_MS = 250;

  /** For how long after the last assignment a missing topic is expected to appear. */
  private static final int MISSING_TOPIC_WAIT_MS = 30_000;

  public void process(
      ShareHeartbeat heartbeat,
      PendingResponse<ShareGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    ShareGroupHeartbeatRequest request = heartbeat.request();
    ShareGroupMember existing = store.find(request.memberId());
    ShareGroupMemberMetadataValue metadata =
        heartbeat.applyTo(existing == null ? null : existing.metadata);
    try {
      validate(heartbeat, existing, metadata, operation);
    } catch (ApiException rejection) {
      operation.respond(
          pending,
          pending.errorResponse().apply(rejection.error()).errorMessage(rejection.getMessage()));
      return;
    }
    if (request.memberEpoch() == ShareHeartbeat.LEAVE_EPOCH) {
      store.removeMembers(List.of(requireNonNull(existing)), "left", operation);
      operation.respond(
          pending,
          new ShareGroupHeartbeatResponse()
              .memberId(request.memberId())
              .memberEpoch(request.memberEpoch()));
      return;
    }
    updateMember(request.memberId(), existing, metadata, operation);
    operation.afterAppend(
        () ->
            new ShareSessionTimeouts(store, groupContext)
                .renew(requireNonNull(store.find(request.memberId())), operation));
    operation.afterAppend(
        () -> store.appendIfChanged(store.partitions().with(subscribedTopics()), operation));
    operation.afterAppend(() -> updateTargets(operation));
    operation.afterAppend(pending, () -> respond(heartbeat, pending, operation));
  }

  private void validate(
      ShareHeartbeat heartbeat,
      @Nullable ShareGroupMember existing,
      ShareGroupMemberMetadataValue metadata,
      GroupOperation operation)
      throws ApiException {
    int epoch = heartbeat.request().memberEpoch();
    if (existing == null && !heartbeat.isJoin()) {
      throw new ApiException(
          UNKNOWN_MEMBER_ID, "The member has fallen out of the group, and has to join again.");
    }
    if (existing != null
        && epoch > 0
        && epoch != existing.epoch
        && epoch != existing.previousEpoch) {
      throw new ApiException(
          FENCED_MEMBER_EPOCH,
          "The member's epoch is %d and not %d. It has to join again."
              .formatted(existing.epoch, epoch));
    }
    if (existing == null
        && store.members().size() >= groupContext.config().share().get().maxSize()) {
      throw new ApiException(
          GROUP_MAX_SIZE_REACHED, "The group is full. Raise group.share.max.size.");
    }
    if (epoch != ShareHeartbeat.LEAVE_EPOCH
        && !operation
            .growthLimit()
            .allows(0, growthBy(heartbeat.request().memberId(), existing, metadata))) {
      throw new ApiException(
          GROUP_MAX_SIZE_REACHED,
          "The broker's heap has no room for this member. Delete groups that are not in use, or give the broker a larger heap.");
    }
  }

  private long growthBy(
      String memberId,
      @Nullable ShareGroupMember existing,
      ShareGroupMemberMetadataValue metadata) {
    if (existing != null && existing.topics().equals(metadata.subscribedTopicNames())) {
      return ShareGroupMember.sizeOf(memberId, metadata)
          - ShareGroupMember.sizeOf(memberId, existing.metadata);
    }
    Set<String> others =
        store.members().stream().flatMap(member -> member.topics().stream()).collect(toSet());
    long newPartitions =
        topicsNamed(metadata.subscribedTopicNames().stream().filter(name -> !others.contains(name)))
            .stream()
            .mapToLong(topic -> topic.partitions().size())
            .sum();
    return ShareGroupMember.sizeOf(memberId, metadata)
        + 2 * newPartitions * ShareGroupMember.PARTITION_BYTES
        - (existing == null ? 0 : ShareGroupMember.sizeOf(memberId, existing.metadata));
  }

  private void updateMember(
      String memberId,
      @Nullable ShareGroupMember existing,
      ShareGroupMemberMetadataValue metadata,
      GroupOperation operation) {
    ShareGroupMemberMetadataValue before = existing == null ? null : existing.metadata;
    boolean hasNewTopics =
        before == null || !before.subscribedTopicNames().equals(metadata.subscribedTopicNames());
    if (before == null
        || hasNewTopics
        || !Objects.equals(before.rackId(), metadata.rackId())
        || !before.clientId().equals(metadata.clientId())
        || !before.clientHost().equals(metadata.clientHost())) {
      store.append(ShareGroupRecord.Type.MEMBER, memberId, metadata, operation);
    }
    if (hasNewTopics) {
      operation.recordRebalance(
          Rebalance.describeMember(memberId)
              + (before == null ? " joined" : " changed its subscription"));
      store.appendNextEpoch(store.topicsHash(), operation);
    }
  }

  private List<Topic> subscribedTopics() {
    return topicsNamed(
        store.members().stream().flatMap(member -> member.topics().stream()).distinct().sorted());
  }

  private List<Topic> topicsNamed(Stream<String> names) {
    ClusterSnapshot cluster = groupContext.cluster().get();
    return names.map(cluster::topic).filter(Objects::nonNull).toList();
  }

  private void updateTargets(GroupOperation operation) {
    KnownPartitions known = store.partitions();
    Map<String, Uuid> ids = new HashMap<>();
    long hash = 0;
    for (Topic topic : subscribedTopics()) {
      ids.put(topic.name(), topic.id());
      hash = (hash * 31 + topic.id().hashCode()) * 31 + known.readyCountOf(topic.id());
    }
    boolean isStale = store.assignmentEpoch() < store.groupEpoch();
    if (!isStale && hash == store.topicsHash()) {
      return;
    }
    if (!isStale) {
      operation.recordRebalance("its topics or their partitions changed");
    }
    int epoch = store.groupEpoch() + (isStale ? 0 : 1);
    store.append(
        ShareGroupRecord.Type.GROUP_EPOCH,
        "",
        new ShareGroupMetadataValue().epoch(epoch).metadataHash(hash),
        operation);
    // The epoch is stored first, so that the next coordinator finishes an assignment that was cut
    // short.
    operation.afterAppend(
        () -> {
          ShareAssignor.assign(
                  store.members(),
                  name -> {
                    Uuid id = ids.getOrDefault(name, Uuid.ZERO);
                    return IntStream.range(0, known.readyCountOf(id))
                        .mapToObj(index -> new PartitionId(id, index))
                        .toList();
                  })
              .forEach(
                  (member, target) -> {
                    if (!target.equals(member.target)) {
                      store.append(
                          ShareGroupRecord.Type.MEMBER_TARGET,
                          member.id,
                          new ShareGroupTargetAssignmentMemberValue()
                              .topicPartitions(
                                  PartitionId.byTopic(
                                      target,
                                      (id, indexes) ->
                                          new ShareGroupTargetAssignmentMemberValue.TopicPartition()
                                              .topicId(id)
                                              .partitions(indexes))),
                          operation);
                    }
                  });
          store.append(
              ShareGroupRecord.Type.ASSIGNMENT_EPOCH,
              "",
              new ShareGroupTargetAssignmentMetadataValue()
                  .assignmentEpoch(epoch)
                  .assignmentTimestamp(operation.wallMs()),
              operation);
        });
  }

  private void respond(
      ShareHeartbeat heartbeat,
      PendingResponse<ShareGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    ShareGroupHeartbeatRequest request = heartbeat.request();
    ShareGroupMember member = requireNonNull(store.find(request.memberId()));
    int epoch = store.assignmentEpoch();
    if (member.epoch != epoch) {
      // The epoch that the member sent stays valid, in case it misses this response too.
      store.append(
          ShareGroupRecord.Type.MEMBER_ASSIGNMENT,
          member.id,
          new ShareGroupCurrentMemberAssignmentValue()
              .memberEpoch(epoch)
              .previousMemberEpoch(request.memberEpoch())
              .assignedPartitions(
                  PartitionId.byTopic(
                      member.target,
                      (id, indexes) ->
                          new ShareGroupCurrentMemberAssignmentValue.TopicPartitions()
                              .topicId(id)
                              .partitions(indexes))),
          operation);
    }
    List<PartitionId> initializing = store.partitions().initializing();
    heartbeat.initialize().accept(initializing);
    boolean expectsChange =
        !initializing.isEmpty()
            || (operation.wallMs() - store.assignmentTimestampMs() < MISSING_TOPIC_WAIT_MS
                && topicsNamed(member.topics().stream()).size() < member.topics().size());
    int intervalMs =
        GroupConfigKeys.valueOf(
            ShareGroupConfigKeys.HEARTBEAT_INTERVAL_MS,
            groupContext.groupConfig(store.groupId),
            groupContext.config().share().get().heartbeatIntervalMs());
    var response =
        new ShareGroupHeartbeatResponse()
            .memberId(member.id)
            .memberEpoch(epoch)
            .heartbeatIntervalMs(
                expectsChange ? Math.min(intervalMs, SHORT_INTERVAL_MS) : intervalMs);
    if (request.subscribedTopicNames() != null
        || request.memberEpoch() != member.epoch
        || !member.target.equals(member.assigned)) {
      response.assignment(
          new ShareGroupHeartbeatResponse.Assignment()
              .topicPartitions(
                  PartitionId.byTopic(
                      member.target,
                      (id, indexes) ->
                          new ShareGroupHeartbeatResponse.TopicPartitions()
                              .topicId(id)
                              .partitions(indexes))));
    }
    operation.respond(pending, response);
  }
}
