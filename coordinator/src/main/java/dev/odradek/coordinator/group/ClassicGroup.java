package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.classic.ClassicGroupState;
import dev.odradek.coordinator.classic.ClassicJoin;
import dev.odradek.coordinator.classic.ClassicLeave;
import dev.odradek.coordinator.classic.ClassicMembers;
import dev.odradek.coordinator.classic.ClassicRebalance;
import dev.odradek.coordinator.membership.GroupContext;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.GroupMetadataValue.MemberMetadata;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.wire.WireReader;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A group that uses the classic protocol: JoinGroup, SyncGroup, Heartbeat and LeaveGroup. This
 * class validates the requests, and {@link ClassicRebalance} explains the protocol.
 */
final class ClassicGroup implements GroupType {
  private static final int STORED_MEMBER_BYTES = 100;

  private final String id;
  private final GroupContext groupContext;
  private ClassicMembers members = new ClassicMembers();
  private ClassicRebalance rebalance;

  /** The last generation that was stored. The members and the rebalance may be ahead of it. */
  private @Nullable GroupMetadataValue stored;

  /**
   * Whether a join or an offset has created the group. That is not stored, so a group that has
   * nothing else lasts until it is deleted, the next expiry check or a failover.
   */
  private boolean isCreated;

  private long storedBytes;
  private long assignmentBytes;

  ClassicGroup(String id, GroupContext groupContext) {
    this.id = id;
    rebalance = new ClassicRebalance(id, members, groupContext);
    this.groupContext = groupContext;
  }

  @Override
  public void apply(GroupRecord record) {
    if (!(record instanceof GroupRecord.ClassicGeneration generation)) {
      return;
    }
    stored = generation.state();
    List<MemberMetadata> storedMembers = stored == null ? List.of() : stored.members();
    assignmentBytes = storedMembers.stream().mapToLong(member -> member.assignment().length).sum();
    storedBytes =
        storedMembers.stream()
            .mapToLong(member -> STORED_MEMBER_BYTES + member.subscription().length)
            .sum();
  }

  @Override
  public void onLoaded(GroupOperation operation) {
    if (stored != null) {
      rebalance.restore(stored, operation);
    }
    if (members.size() > groupContext.config().maxSize()) {
      rebalance("it has more members than group.max.size", operation);
    }
  }

  void create() {
    isCreated = true;
  }

  @Override
  public boolean exists() {
    return isCreated || stored != null;
  }

  @Override
  public boolean isBlank() {
    return !exists();
  }

  @Override
  public boolean isEmpty() {
    return rebalance.state() == ClassicGroupState.EMPTY;
  }

  boolean hasMembers() {
    return !members.isEmpty();
  }

  @Override
  public long sizeBytes() {
    // The usual protocol type is already counted in every group's base size.
    long typeBytes = Math.max(0, HeapSizes.of(rebalance.protocolType()) - HeapSizes.of("consumer"));
    // The stored generation and the current one mostly share their subscriptions.
    long generationBytes = Math.max(storedBytes, rebalance.subscriptionBytes());
    return members.sizeBytes() + generationBytes + assignmentBytes + typeBytes;
  }

  /** Returns the size of the assignments in the generation that was last stored. */
  long assignmentBytes() {
    return assignmentBytes;
  }

  @Override
  public void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    var join = new ClassicJoin(members, rebalance, groupContext.config());
    if (operation.growthLimit().allows(0, join.growthBy(request, joinContext))) {
      // As in Kafka, the group exists from here on even if the join is rejected.
      create();
      join.join(request, joinContext, pending, operation);
    } else {
      operation.reject(pending, GROUP_MAX_SIZE_REACHED);
    }
  }

  @Override
  public void sync(
      SyncGroupRequest request,
      PendingResponse<SyncGroupResponse> pending,
      GroupOperation operation) {
    ErrorCode error =
        validateMember(
            new MemberIdAndEpoch(
                request.memberId(), request.groupInstanceId(), request.generationId()));
    if (error != NONE) {
      operation.reject(pending, error);
    } else if (contradicts(request.protocolType(), rebalance.protocolType())
        || contradicts(request.protocolName(), rebalance.protocol())) {
      operation.reject(pending, INCONSISTENT_GROUP_PROTOCOL);
    } else if (rebalance.state() == ClassicGroupState.PREPARING_REBALANCE) {
      operation.reject(pending, REBALANCE_IN_PROGRESS);
    } else if (rebalance.state() == ClassicGroupState.COMPLETING_REBALANCE
        && !operation.growthLimit().allows(0, growthBy(request))) {
      operation.reject(pending, GROUP_MAX_SIZE_REACHED);
    } else {
      rebalance.sync(request, pending, operation);
    }
  }

  private long growthBy(SyncGroupRequest request) {
    return request.assignments().stream().mapToLong(each -> each.assignment().length).sum()
        - assignmentBytes;
  }

  private static boolean contradicts(@Nullable String claimed, @Nullable String actual) {
    return claimed != null && !claimed.equals(actual);
  }

  @Override
  public ErrorCode heartbeat(MemberIdAndEpoch sender, GroupOperation operation) {
    ErrorCode error = validateMember(sender);
    if (error != NONE) {
      return error;
    }
    members.renewSession(sender.memberId(), operation);
    return rebalance.state() == ClassicGroupState.PREPARING_REBALANCE
        ? REBALANCE_IN_PROGRESS
        : NONE;
  }

  @Override
  public List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation) {
    return new ClassicLeave(members, rebalance).leave(leaving, operation);
  }

  @Override
  public ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    ErrorCode error = validateMember(sender);
    if (error != NONE || operation.txnProducer() != null) {
      return error;
    }
    members.renewSession(sender.memberId(), operation);
    // Commits are accepted during the join phase, because members commit the partitions that they
    // are about to give up.
    return rebalance.state() == ClassicGroupState.COMPLETING_REBALANCE
        ? REBALANCE_IN_PROGRESS
        : NONE;
  }

  @Override
  public ErrorCode validateOffsetFetch(MemberIdAndEpoch sender) {
    return NONE;
  }

  private ErrorCode validateMember(MemberIdAndEpoch sender) {
    ErrorCode error = members.validate(sender.memberId(), sender.instanceId());
    return error == NONE && sender.generationOrEpoch() != rebalance.generation()
        ? ILLEGAL_GENERATION
        : error;
  }

  @Override
  public @Nullable Predicate<String> subscribedTopics() {
    return rebalance.subscribedTopics();
  }

  @Override
  public boolean allowsOffsetExpiry() {
    return rebalance.state() == ClassicGroupState.STABLE
        || (rebalance.state() == ClassicGroupState.EMPTY && !members.hasPending());
  }

  @Override
  public long emptySinceMs() {
    return members.isEmpty() && stored != null ? stored.currentStateTimestamp() : 0;
  }

  @Override
  public void checkTimeouts(GroupOperation operation) {
    rebalance.checkTimeouts(operation);
  }

  @Override
  public void expireSession(int index, GroupOperation operation) {
    members.expireSession(index, operation);
  }

  @Override
  public void forceRebalance(GroupOperation operation) {
    if (hasMembers()) {
      rebalance("a test forced it to", operation);
    }
  }

  @Override
  public void appendTombstones(GroupOperation operation) {
    if (stored != null) {
      operation.append(new GroupRecord.ClassicGeneration(id, null));
    }
    members.clearPending();
    operation.afterAppend(() -> isCreated = false);
  }

  /** Starts a rebalance, in which every member has to join again. */
  void rebalance(String cause, GroupOperation operation) {
    rebalance.prepareRebalance(cause, operation);
  }

  /**
   * Drops the assignments and rebalances. Members must not work with assignments that the next
   * coordinator would not know.
   */
  void onGenerationAppendFailed(GroupOperation operation) {
    if (hasMembers()) {
      members.clearAssignments();
      rebalance("its assignments could not be stored", operation);
    }
  }

  /**
   * Forgets the members and the generation once the group has another type. Waiting requests are
   * told to join again.
   */
  void reset(GroupOperation operation) {
    failWaitingRequests(REBALANCE_IN_PROGRESS, operation);
    members = new ClassicMembers();
    rebalance = new ClassicRebalance(id, members, groupContext);
  }

  @Override
  public void failWaitingRequests(ErrorCode error, GroupOperation operation) {
    rebalance.removeAll(error, operation);
  }

  /**
   * Returns the current state, under a protocol that all members support. The group must have
   * members.
   */
  GroupMetadataValue toGroupMetadata() {
    return rebalance.toGroupMetadata(members.selectProtocol());
  }

  @Override
  public ListedGroup asListedGroup() {
    return new ListedGroup()
        .groupId(id)
        .protocolType(rebalance.protocolType())
        .groupState(rebalance.state().wireName())
        .groupType("classic");
  }

  DescribeGroupsResponse.DescribedGroup describe() {
    String protocol = rebalance.state() == ClassicGroupState.STABLE ? rebalance.protocol() : null;
    List<DescribedGroupMember> described = members.describe(protocol);
    if (rebalance.wasSyncPhaseAbandoned()) {
      // Kafka drops the old assignments at that point. An upgrade of the group still needs them.
      described.forEach(member -> member.memberAssignment(WireReader.NO_BYTES));
    }
    return new DescribeGroupsResponse.DescribedGroup()
        .groupId(id)
        .groupState(rebalance.state().wireName())
        .protocolType(rebalance.protocolType())
        .protocolData(requireNonNullElse(protocol, ""))
        .members(described);
  }
}
