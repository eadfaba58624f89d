package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.odradek.protocol.message.LeaveGroupResponse.MemberResponse;
import dev.odradek.protocol.message.ListGroupsResponse.ListedGroup;
import dev.odradek.protocol.message.OffsetCommitValue;
import dev.odradek.protocol.message.SyncGroupRequest;
import dev.odradek.protocol.message.SyncGroupResponse;
import dev.odradek.protocol.wire.WireReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One group: the requests of its members, and its committed offsets. */
public final class Group {
  private final String id;
  private final Roster roster = new Roster();
  private final Rebalancer rebalancer;
  private final Admission admission;
  private final Offsets offsets;
  private final long offsetRetentionMs;
  private @Nullable GroupMetadataValue stored;

  public Group(String id, GroupSettings settings) {
    this.id = id;
    offsets = new Offsets(id);
    offsetRetentionMs = settings.offsetRetentionMs();
    rebalancer = new Rebalancer(id, roster, settings.initialRebalanceDelayMs());
    admission = new Admission(roster, rebalancer, settings);
  }

  /** What is durable changes only here, whether the record is new or is being loaded. */
  public void apply(GroupRecord record) {
    if (record instanceof GroupRecord.Offset offset) {
      offsets.apply(offset);
    } else if (record instanceof GroupRecord.Generation generation) {
      stored = generation.state();
    }
  }

  /** Brings the last stored generation to life, once all records have been applied. */
  public void resume(Step step) {
    if (stored != null) {
      rebalancer.restore(stored, step);
    }
  }

  /** Whether there is anything to tell this group from one that was never used. */
  public boolean exists() {
    return stored != null || !offsets.isEmpty() || !roster.isEmpty() || roster.hasInvitations();
  }

  public Offsets offsets() {
    return offsets;
  }

  /** The size of what members sent with their joins. */
  public long metadataBytes() {
    return roster.metadataBytes();
  }

  public void join(
      JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step) {
    admission.join(request, joiner, reply, step);
  }

  public void sync(SyncGroupRequest request, Reply<SyncGroupResponse> reply, Step step) {
    ErrorCode error =
        check(new Claim(request.memberId(), request.groupInstanceId(), request.generationId()));
    if (error != NONE) {
      step.refuse(reply, error);
    } else if (contradicts(request.protocolType(), rebalancer.protocolType())
        || contradicts(request.protocolName(), rebalancer.protocol())) {
      step.refuse(reply, INCONSISTENT_GROUP_PROTOCOL);
    } else if (rebalancer.phase() == Phase.PREPARING_REBALANCE) {
      step.refuse(reply, REBALANCE_IN_PROGRESS);
    } else {
      rebalancer.sync(member(request.memberId()), request, reply, step);
    }
  }

  private static boolean contradicts(@Nullable String claimed, @Nullable String actual) {
    return claimed != null && !claimed.equals(actual);
  }

  public ErrorCode heartbeat(Claim claim, Step step) {
    ErrorCode error = check(claim);
    if (error != NONE) {
      return error;
    }
    member(claim.memberId()).renewSession(step);
    return rebalancer.phase() == Phase.PREPARING_REBALANCE ? REBALANCE_IN_PROGRESS : NONE;
  }

  public List<MemberResponse> leave(List<MemberIdentity> leavers, Step step) {
    int sizeBefore = roster.size();
    List<MemberResponse> responses = new ArrayList<>();
    for (MemberIdentity leaver : leavers) {
      responses.add(
          new MemberResponse()
              .memberId(leaver.memberId())
              .groupInstanceId(leaver.groupInstanceId())
              .errorCode(remove(leaver, step)));
    }
    if (roster.size() < sizeBefore) {
      rebalancer.rebalance(step);
    } else {
      rebalancer.finishJoinsIfDue(step);
    }
    return responses;
  }

  private ErrorCode remove(MemberIdentity leaver, Step step) {
    if (roster.takeInvitation(leaver.memberId())) {
      return NONE;
    }
    // An operator removes a static member by its instance id alone.
    Member named = leaver.memberId().isEmpty() ? roster.findStatic(leaver.groupInstanceId()) : null;
    String memberId = named == null ? leaver.memberId() : named.id;
    ErrorCode error = roster.check(memberId, leaver.groupInstanceId());
    if (error == NONE) {
      rebalancer.remove(member(memberId), UNKNOWN_MEMBER_ID, step);
    }
    return error;
  }

  public ErrorCode commit(Claim claim, Map<TopicPartition, OffsetCommitValue> commits, Step step) {
    ErrorCode error = checkCommitter(claim, step);
    if (error == NONE) {
      commits.forEach(
          (partition, commit) -> step.store(new GroupRecord.Offset(id, partition, commit)));
    }
    return error;
  }

  private ErrorCode checkCommitter(Claim claim, Step step) {
    boolean isTransactional = step.sponsor() != null;
    // A producer from before KIP-447 cannot say which member it works for.
    if (claim.generation() < 0
        && (rebalancer.phase() == Phase.EMPTY || (isTransactional && claim.isAnonymous()))) {
      return NONE;
    }
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    ErrorCode error = claim.isAnonymous() ? UNKNOWN_MEMBER_ID : check(claim);
    if (error != NONE || isTransactional) {
      return error;
    }
    member(claim.memberId()).renewSession(step);
    // While joins are still being collected, members commit what they are about to give up.
    return rebalancer.phase() == Phase.COMPLETING_REBALANCE ? REBALANCE_IN_PROGRESS : NONE;
  }

  private ErrorCode check(Claim claim) {
    ErrorCode error = roster.check(claim.memberId(), claim.instanceId());
    return error == NONE && claim.generation() != rebalancer.generation()
        ? ILLEGAL_GENERATION
        : error;
  }

  private Member member(String memberId) {
    return requireNonNull(roster.find(memberId));
  }

  public ErrorCode delete(Step step) {
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    if (!roster.isEmpty()) {
      return NON_EMPTY_GROUP;
    }
    offsets.remove((partition, commit) -> true, step);
    step.store(new GroupRecord.Generation(id, null));
    roster.withdrawInvitations();
    return NONE;
  }

  /**
   * Removes the offsets, but for those whose topics are consumed, which it adds to {@code kept}.
   */
  public ErrorCode deleteOffsets(
      Set<TopicPartition> partitions, Set<TopicPartition> kept, Step step) {
    if (!exists()) {
      return GROUP_ID_NOT_FOUND;
    }
    if (!roster.isEmpty() && !Subscriptions.areReadable(rebalancer.protocolType())) {
      return NON_EMPTY_GROUP;
    }
    Predicate<String> isConsumed = Subscriptions.of(roster, rebalancer.protocolType());
    partitions.stream().filter(partition -> isConsumed.test(partition.topic())).forEach(kept::add);
    offsets.remove(
        (partition, commit) -> partitions.contains(partition) && !kept.contains(partition), step);
    return NONE;
  }

  /**
   * Removes the offsets that have been kept long enough, and the group if nothing is left of it.
   */
  public void expireOffsets(Step step) {
    if (rebalancer.phase() != Phase.EMPTY && rebalancer.phase() != Phase.STABLE) {
      return; // Members may be about to name other topics.
    }
    long emptySinceMs = roster.isEmpty() && stored != null ? stored.currentStateTimestamp() : 0;
    boolean isAnyLeft =
        offsets.expire(
            Subscriptions.of(roster, rebalancer.protocolType()),
            emptySinceMs,
            offsetRetentionMs,
            step);
    if (!isAnyLeft && stored != null && roster.isEmpty() && !roster.hasInvitations()) {
      step.store(new GroupRecord.Generation(id, null));
    }
  }

  public void expire(Step step) {
    rebalancer.expire(step);
  }

  /** Members must not work with assignments that a later coordinator would not know. */
  public void onGenerationNotStored(Step step) {
    if (!roster.isEmpty()) {
      roster.members().forEach(member -> member.assignment = WireReader.NO_BYTES);
      rebalancer.rebalance(step);
    }
  }

  /** Answers every request that is waiting, because this broker no longer runs the group. */
  public void abandon(Step step) {
    List.copyOf(roster.members())
        .forEach(member -> rebalancer.remove(member, NOT_COORDINATOR, step));
  }

  public ListedGroup summarize() {
    return new ListedGroup()
        .groupId(id)
        .protocolType(rebalancer.protocolType())
        .groupState(rebalancer.phase().title())
        .groupType("classic");
  }

  public DescribedGroup describe() {
    String protocol = rebalancer.phase() == Phase.STABLE ? rebalancer.protocol() : null;
    return new DescribedGroup()
        .groupId(id)
        .groupState(rebalancer.phase().title())
        .protocolType(rebalancer.protocolType())
        .protocolData(requireNonNullElse(protocol, ""))
        .members(roster.members().stream().map(member -> member.describe(protocol)).toList());
  }
}
