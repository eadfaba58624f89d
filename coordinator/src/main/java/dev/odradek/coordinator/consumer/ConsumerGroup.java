package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.STALE_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupMembership;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.membership.TxnProducer;
import dev.odradek.coordinator.record.ConsumerGroupRecord;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicProtocol;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The members of a group under the consumer protocol. */
public final class ConsumerGroup implements GroupMembership {
  private static final int RETRY_MS = 1000;

  private final GroupContext groupContext;
  private final ConsumerGroupStore store;
  private final TargetAssignmentBuilder targetBuilder;

  public ConsumerGroup(String id, GroupContext groupContext) {
    this.groupContext = groupContext;
    store = new ConsumerGroupStore(id);
    targetBuilder = new TargetAssignmentBuilder(store, groupContext);
  }

  public void apply(ConsumerGroupRecord record) {
    store.apply(record);
  }

  @Override
  public void onLoaded(GroupOperation operation) {
    for (ConsumerGroupMember member : store.members()) {
      member.renewSession(groupContext.sessionTimeoutMs(store.groupId), operation);
      if (!member.assignment.pendingRevocation().isEmpty()) {
        member.startRebalanceTimeout(operation);
      }
    }
  }

  @Override
  public boolean exists() {
    return store.exists();
  }

  @Override
  public boolean hasMembers() {
    return !store.members().isEmpty();
  }

  @Override
  public long sizeBytes() {
    return store.sizeBytes() + targetBuilder.patternBytes();
  }

  public boolean isBlank() {
    return store.isBlank();
  }

  /** Returns the heap that so many partitions take in the target and the current assignments. */
  public static long sizeOfPartitions(long count) {
    return 2 * count * ConsumerGroupMember.PARTITION_BYTES;
  }

  /** Returns about how many bytes processing the heartbeat would add. */
  public long growthBy(ConsumerHeartbeat heartbeat) {
    ConsumerGroupMember existing =
        store.find(heartbeat.request().memberId(), heartbeat.request().instanceId());
    if (existing == null && !heartbeat.isJoin()) {
      return 0;
    }
    ConsumerMemberMetadata metadata =
        heartbeat.updateMetadata(
            existing == null || heartbeat.isJoin()
                ? ConsumerMemberMetadata.BLANK
                : existing.metadata);
    long memberBytes = store.growthBy(heartbeat.request().memberId(), metadata, existing);
    if (hasMembers()) {
      // The target builder checks the budget before it assigns more partitions.
      return memberBytes;
    }
    ClusterSnapshot cluster = groupContext.cluster().get();
    return memberBytes
        + sizeOfPartitions(
            metadata.topics().stream()
                .map(cluster::topic)
                .filter(Objects::nonNull)
                .mapToLong(topic -> topic.partitions().size())
                .sum());
  }

  public void heartbeat(
      ConsumerHeartbeat heartbeat,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    new ConsumerHeartbeatProcessor(store, targetBuilder, groupContext)
        .process(heartbeat, pending, operation);
  }

  private ClassicMemberAdapter classicMembers() {
    return new ClassicMemberAdapter(store, targetBuilder, groupContext);
  }

  @Override
  public ErrorCode heartbeat(MemberIdAndEpoch sender, GroupOperation operation) {
    return classicMembers().heartbeat(sender, operation);
  }

  @Override
  public void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    classicMembers().join(request, joinContext, pending, operation);
  }

  @Override
  public void sync(
      SyncGroupRequest request,
      PendingResponse<SyncGroupResponse> pending,
      GroupOperation operation) {
    classicMembers().sync(request, pending, operation);
  }

  @Override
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

  private void removeMembers(
      Collection<ConsumerGroupMember> members, String action, GroupOperation operation) {
    store.removeMembers(members, action, operation);
    operation.afterAppend(targetBuilder::clearIfEmpty);
  }

  @Override
  public void checkTimeouts(GroupOperation operation) {
    List<ConsumerGroupMember> expired = new ArrayList<>();
    for (ConsumerGroupMember member : store.members()) {
      if (member.deadlineMs() <= operation.nowMs()) {
        expired.add(member);
        operation.scheduleTimeoutCheck(
            operation.nowMs() + RETRY_MS); // The removal is retried if its append fails.
      } else {
        operation.scheduleTimeoutCheck(member.deadlineMs());
      }
    }
    store.lostPartitions.expire(operation);
    for (ConsumerGroupMember member : expired) {
      store.lostPartitions.add(member, member.assignment.all().toList(), operation);
    }
    removeMembers(expired, "sent no heartbeat, or gave up no partition, in time", operation);
  }

  @Override
  public ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    ConsumerGroupMember member = store.find(sender.memberId(), null);
    if (member != null && !member.isClassic() && sender.predatesMemberEpochs()) {
      return UNSUPPORTED_VERSION;
    }
    // The Java consumer revokes partitions between polls, and then sends the offsets of records
    // that it polled earlier under its new epoch. The partitions' next owner may have processed
    // those records already.
    TxnProducer txnProducer = operation.txnProducer();
    if (member != null
        && !member.isClassic()
        && txnProducer != null
        && (store.lostPartitions.rejectsCommit(member, idsOf(partitions), txnProducer.producerId())
            || lacksAny(member, partitions))) {
      return STALE_MEMBER_EPOCH;
    }
    // A commit can cross the heartbeat response that bumps the member epoch. It is accepted if the
    // member has owned its partitions since the older epoch (KIP-1251).
    ClusterSnapshot cluster = groupContext.cluster().get();
    return member != null
            && sender.generationOrEpoch() < member.assignment.epoch()
            && partitions.stream()
                .allMatch(
                    each ->
                        member.assignment.hasOwnedSince(
                            new PartitionId(cluster.topicId(each.topic()), each.partition()),
                            sender.generationOrEpoch()))
        ? NONE
        : validateMemberEpoch(sender);
  }

  private Stream<PartitionId> idsOf(Set<TopicPartition> partitions) {
    ClusterSnapshot cluster = groupContext.cluster().get();
    return partitions.stream()
        .map(each -> new PartitionId(cluster.topicId(each.topic()), each.partition()));
  }

  @Override
  public void onOffsetFetch(MemberIdAndEpoch sender, Predicate<TopicPartition> isAsked) {
    ConsumerGroupMember member = store.find(sender.memberId(), null);
    if (member != null) {
      ClusterSnapshot cluster = groupContext.cluster().get();
      store.lostPartitions.clearFetched(
          member,
          partition -> {
            Topic topic = cluster.topic(partition.topicId());
            return topic != null
                && isAsked.test(new TopicPartition(topic.name(), partition.index()));
          });
    }
  }

  @Override
  public boolean awaitsMarkerOf(long producerId) {
    return store.lostPartitions.hasRejected(producerId);
  }

  @Override
  public void onTransactionEnd(long producerId) {
    store.lostPartitions.clearRejectionsOf(producerId);
  }

  /**
   * Returns true if the member does not own one of the partitions. Topics that the group does not
   * subscribe to are ignored.
   */
  private boolean lacksAny(ConsumerGroupMember member, Set<TopicPartition> partitions) {
    ClusterSnapshot cluster = groupContext.cluster().get();
    List<TopicPartition> notOwned =
        partitions.stream()
            .filter(
                each ->
                    !member.assignment.hasOwnedSince(
                        new PartitionId(cluster.topicId(each.topic()), each.partition()),
                        member.assignment.epoch()))
            .toList();
    return !notOwned.isEmpty()
        && notOwned.stream().map(TopicPartition::topic).anyMatch(subscribedTopics());
  }

  @Override
  public ErrorCode validateOffsetFetch(MemberIdAndEpoch sender) {
    return sender.isAnonymous() ? NONE : validateMemberEpoch(sender);
  }

  private ErrorCode validateMemberEpoch(MemberIdAndEpoch sender) {
    ConsumerGroupMember member = store.find(sender.memberId(), null);
    if (member == null) {
      return UNKNOWN_MEMBER_ID;
    }
    return sender.generationOrEpoch() == member.assignment.epoch()
        ? NONE
        : member.isClassic() ? ILLEGAL_GENERATION : STALE_MEMBER_EPOCH;
  }

  @Override
  public Predicate<String> subscribedTopics() {
    return targetBuilder.subscribedTopics();
  }

  @Override
  public boolean allowsOffsetExpiry() {
    return true; // A member's subscription is known from its first heartbeat.
  }

  @Override
  public long emptySinceMs() {
    return hasMembers() ? 0 : store.assignmentTimestampMs();
  }

  @Override
  public void appendTombstones(GroupOperation operation) {
    store.appendTombstones(operation);
    operation.afterAppend(targetBuilder::clearIfEmpty);
  }

  /**
   * Appends the records that make a classic group's members this group's. Returns false if they
   * cannot be converted.
   */
  public boolean convertFromClassic(GroupMetadataValue classic, GroupOperation operation) {
    return converter().fromClassic(classic, operation);
  }

  /** Returns this group as a classic one, or null unless it has members and all are classic. */
  public @Nullable GroupMetadataValue toClassic() {
    if (!hasMembers() || !store.members().stream().allMatch(ConsumerGroupMember::isClassic)) {
      return null;
    }
    return store.members().iterator().next().metadata.protocols().stream()
        .map(ClassicProtocol::name)
        .filter(classicMembers()::allClassicMembersSupport)
        .findFirst()
        .map(converter()::toClassic)
        .orElseThrow();
  }

  private ConsumerGroupConverter converter() {
    return new ConsumerGroupConverter(store, new ConsumerProtocol(groupContext.cluster().get()));
  }

  @Override
  public ListedGroup asListedGroup() {
    return new ConsumerGroupDescriber(store, groupContext.cluster().get()).asListedGroup();
  }

  public ConsumerGroupDescribeResponse.DescribedGroup describe() {
    return new ConsumerGroupDescriber(store, groupContext.cluster().get())
        .asDescribedGroup(targetBuilder.assignorName());
  }
}
