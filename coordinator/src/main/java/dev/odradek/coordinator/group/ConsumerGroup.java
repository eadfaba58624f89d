package dev.odradek.coordinator.group;

import dev.odradek.coordinator.consumer.ClassicMemberAdapter;
import dev.odradek.coordinator.consumer.ConsumerGroupConverter;
import dev.odradek.coordinator.consumer.ConsumerGroupDescriber;
import dev.odradek.coordinator.consumer.ConsumerGroupStore;
import dev.odradek.coordinator.consumer.ConsumerHeartbeat;
import dev.odradek.coordinator.consumer.ConsumerHeartbeatProcessor;
import dev.odradek.coordinator.consumer.ConsumerOffsetValidator;
import dev.odradek.coordinator.consumer.ConsumerProtocol;
import dev.odradek.coordinator.consumer.ConsumerSessions;
import dev.odradek.coordinator.consumer.TargetAssignmentBuilder;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.ConsumerGroupRecord;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A group that uses the consumer protocol (KIP-848). This class only passes each request to the
 * part that serves it.
 *
 * <p>The group has three kinds of epoch, each of which catches up with the one before:
 *
 * <ol>
 *   <li>The <b>group epoch</b> is bumped when a member joins, leaves or changes its subscription,
 *       or when a subscribed topic changes.
 *   <li>The <b>assignment epoch</b> reaches the group epoch when the {@link
 *       TargetAssignmentBuilder} has computed every member's target assignment.
 *   <li>A <b>member epoch</b> reaches the assignment epoch when that member has revoked what its
 *       target lacks. {@link dev.odradek.coordinator.assign.AssignmentReconciler} explains this
 *       reconciliation, and {@link ConsumerHeartbeatProcessor} drives it.
 * </ol>
 */
final class ConsumerGroup implements GroupType {
  private final GroupContext groupContext;
  private final ConsumerGroupStore store;
  private final TargetAssignmentBuilder targetBuilder;

  ConsumerGroup(String id, GroupContext groupContext) {
    this.groupContext = groupContext;
    store = new ConsumerGroupStore(id);
    targetBuilder = new TargetAssignmentBuilder(store, groupContext);
  }

  @Override
  public void apply(GroupRecord record) {
    if (record instanceof ConsumerGroupRecord own) {
      store.apply(own);
    }
  }

  @Override
  public void onLoaded(GroupOperation operation) {
    sessions().startAll(operation);
  }

  @Override
  public boolean exists() {
    return store.exists();
  }

  @Override
  public boolean isEmpty() {
    return !store.hasMembers();
  }

  @Override
  public long sizeBytes() {
    return store.sizeBytes() + targetBuilder.patternBytes();
  }

  @Override
  public boolean isBlank() {
    return store.isBlank();
  }

  /** Returns about how many bytes processing the heartbeat would add. */
  long growthBy(ConsumerHeartbeat heartbeat) {
    return heartbeatProcessor().growthBy(heartbeat);
  }

  void heartbeat(
      ConsumerHeartbeat heartbeat,
      PendingResponse<ConsumerGroupHeartbeatResponse> pending,
      GroupOperation operation) {
    heartbeatProcessor().process(heartbeat, pending, operation);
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
    return sessions().leave(leaving, operation);
  }

  @Override
  public void checkTimeouts(GroupOperation operation) {
    sessions().checkTimeouts(operation);
  }

  @Override
  public ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    return offsetValidator().validateCommit(sender, partitions, operation);
  }

  @Override
  public void onOffsetFetch(MemberIdAndEpoch sender, Predicate<TopicPartition> isRequested) {
    offsetValidator().onFetch(sender, isRequested);
  }

  @Override
  public boolean awaitsMarkerOf(long producerId) {
    return offsetValidator().awaitsMarkerOf(producerId);
  }

  @Override
  public void onTransactionEnd(long producerId) {
    offsetValidator().onTransactionEnd(producerId);
  }

  @Override
  public ErrorCode validateOffsetFetch(MemberIdAndEpoch sender) {
    return offsetValidator().validateFetch(sender);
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
    return store.hasMembers() ? 0 : store.assignmentTimestampMs();
  }

  @Override
  public void expireSession(int index, GroupOperation operation) {
    sessions().expire(index, operation);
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
  boolean convertFromClassic(GroupMetadataValue classic, GroupOperation operation) {
    return converter().fromClassic(classic, operation);
  }

  /** Returns this group as a classic one, or null unless it has members and all are classic. */
  @Nullable GroupMetadataValue toClassic() {
    return store.hasOnlyClassicMembers()
        ? converter().toClassic(classicMembers().commonProtocol())
        : null;
  }

  @Override
  public ListedGroup asListedGroup() {
    return new ConsumerGroupDescriber(store, groupContext.cluster().get()).asListedGroup();
  }

  ConsumerGroupDescribeResponse.DescribedGroup describe() {
    return new ConsumerGroupDescriber(store, groupContext.cluster().get())
        .asDescribedGroup(targetBuilder.assignorName());
  }

  private ConsumerHeartbeatProcessor heartbeatProcessor() {
    return new ConsumerHeartbeatProcessor(store, targetBuilder, groupContext);
  }

  private ConsumerSessions sessions() {
    return new ConsumerSessions(store, targetBuilder, groupContext);
  }

  private ConsumerOffsetValidator offsetValidator() {
    return new ConsumerOffsetValidator(store, targetBuilder, groupContext);
  }

  private ClassicMemberAdapter classicMembers() {
    return new ClassicMemberAdapter(store, targetBuilder, groupContext);
  }

  private ConsumerGroupConverter converter() {
    return new ConsumerGroupConverter(store, new ConsumerProtocol(groupContext.cluster().get()));
  }
}
