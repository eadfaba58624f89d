package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.membership.GroupCoordinatorConfig;
import dev.odradek.coordinator.membership.GroupMembership;
import dev.odradek.coordinator.membership.GroupOperation;
import dev.odradek.coordinator.membership.HeapSizes;
import dev.odradek.coordinator.membership.JoinContext;
import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.coordinator.membership.PendingResponse;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.DescribeGroupsResponse;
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
public final class ClassicGroup implements GroupMembership {
  private static final int STORED_MEMBER_BYTES = 100;

  private final String id;
  private final ClassicMembers members = new ClassicMembers();
  private final ClassicRebalance rebalance;
  private final ClassicJoin classicJoin;
  private @Nullable GroupMetadataValue stored;
  private long storedBytes;
  private long assignmentBytes;

  public ClassicGroup(String id, GroupCoordinatorConfig config) {
    this.id = id;
    rebalance = new ClassicRebalance(id, members, config.initialRebalanceDelayMs());
    classicJoin = new ClassicJoin(members, rebalance, config);
  }

  public void apply(GroupRecord.ClassicGeneration generation) {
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
  }

  @Override
  public boolean exists() {
    return stored != null || hasMembers() || members.hasPending();
  }

  @Override
  public boolean hasMembers() {
    return !members.isEmpty();
  }

  @Override
  public long sizeBytes() {
    // The usual protocol type is already counted in every group's base size.
    long typeBytes = Math.max(0, HeapSizes.of(rebalance.protocolType()) - HeapSizes.of("consumer"));
    return members.sizeBytes() + storedBytes + assignmentBytes + typeBytes;
  }

  /** Returns the size of the assignments in the generation that was last stored. */
  public long assignmentBytes() {
    return assignmentBytes;
  }

  @Override
  public void join(
      JoinGroupRequest request,
      JoinContext joinContext,
      PendingResponse<JoinGroupResponse> pending,
      GroupOperation operation) {
    classicJoin.join(request, joinContext, pending, operation);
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
      rebalance.sync(member(request.memberId()), request, pending, operation);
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
    member(sender.memberId()).renewSession(operation);
    return rebalance.state() == ClassicGroupState.PREPARING_REBALANCE
        ? REBALANCE_IN_PROGRESS
        : NONE;
  }

  @Override
  public List<ErrorCode> leave(List<MemberIdentity> leaving, GroupOperation operation) {
    int sizeBefore = members.size();
    List<ErrorCode> errors = leaving.stream().map(identity -> remove(identity, operation)).toList();
    if (members.size() < sizeBefore) {
      MemberIdentity first = leaving.get(errors.indexOf(NONE));
      String id =
          first.memberId().isEmpty() ? String.valueOf(first.groupInstanceId()) : first.memberId();
      rebalance.prepareRebalance(
          Rebalance.describeMember(id) + " left" + Rebalance.describeReason(first.reason()),
          operation);
    } else {
      rebalance.maybeCompleteJoinPhase(operation);
    }
    return errors;
  }

  private ErrorCode remove(MemberIdentity identity, GroupOperation operation) {
    if (members.removePending(identity.memberId())) {
      return NONE;
    }
    // An admin client removes a static member by its instance id alone.
    ClassicGroupMember named =
        identity.memberId().isEmpty() ? members.findStatic(identity.groupInstanceId()) : null;
    String memberId = named == null ? identity.memberId() : named.id;
    ErrorCode error = members.validate(memberId, identity.groupInstanceId());
    if (error == NONE) {
      rebalance.remove(member(memberId), UNKNOWN_MEMBER_ID, operation);
    }
    return error;
  }

  @Override
  public ErrorCode validateOffsetCommit(
      MemberIdAndEpoch sender, Set<TopicPartition> partitions, GroupOperation operation) {
    ErrorCode error = validateMember(sender);
    if (error != NONE || operation.txnProducer() != null) {
      return error;
    }
    member(sender.memberId()).renewSession(operation);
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

  private ClassicGroupMember member(String memberId) {
    return requireNonNull(members.find(memberId));
  }

  @Override
  public @Nullable Predicate<String> subscribedTopics() {
    return ClassicSubscriptions.of(members, rebalance.protocolType());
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
  public void appendTombstones(GroupOperation operation) {
    if (stored != null) {
      operation.append(new GroupRecord.ClassicGeneration(id, null));
    }
    members.clearPending();
  }

  /** Starts a rebalance, in which every member has to join again. */
  public void rebalance(String cause, GroupOperation operation) {
    rebalance.prepareRebalance(cause, operation);
  }

  /**
   * Drops the assignments and rebalances. Members must not work with assignments that the next
   * coordinator would not know.
   */
  public void onGenerationAppendFailed(GroupOperation operation) {
    if (hasMembers()) {
      members.all().forEach(member -> member.assignment = WireReader.NO_BYTES);
      rebalance("its assignments could not be stored", operation);
    }
  }

  /** Removes all members from memory, and fails their waiting requests with the error. */
  public void failWaitingRequests(ErrorCode error, GroupOperation operation) {
    List.copyOf(members.all()).forEach(member -> rebalance.remove(member, error, operation));
  }

  /**
   * Returns the current state, under a protocol that all members support. The group must have
   * members.
   */
  public GroupMetadataValue toGroupMetadata() {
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

  public DescribeGroupsResponse.DescribedGroup describe() {
    String protocol = rebalance.state() == ClassicGroupState.STABLE ? rebalance.protocol() : null;
    return new DescribeGroupsResponse.DescribedGroup()
        .groupId(id)
        .groupState(rebalance.state().wireName())
        .protocolType(rebalance.protocolType())
        .protocolData(requireNonNullElse(protocol, ""))
        .members(members.all().stream().map(member -> member.describe(protocol)).toList());
  }
}
