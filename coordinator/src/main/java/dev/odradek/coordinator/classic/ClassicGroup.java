package dev.odradek.coordinator.classic;

import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.coordinator.membership.Claim;
import dev.odradek.coordinator.membership.GroupSettings;
import dev.odradek.coordinator.membership.Joiner;
import dev.odradek.coordinator.membership.Membership;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.membership.Step;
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

/** The members of a group under the classic protocol. */
public final class ClassicGroup implements Membership {
  private static final int STORED_MEMBER_BYTES = 100;

  private final String id;
  private final Roster roster = new Roster();
  private final Rebalancer rebalancer;
  private final Admission admission;
  private @Nullable GroupMetadataValue stored;
  private long storedBytes;
  private long assignmentBytes;

  public ClassicGroup(String id, GroupSettings settings) {
    this.id = id;
    rebalancer = new Rebalancer(id, roster, settings.initialRebalanceDelayMs());
    admission = new Admission(roster, rebalancer, settings);
  }

  public void apply(GroupRecord.Generation generation) {
    stored = generation.state();
    List<MemberMetadata> members = stored == null ? List.of() : stored.members();
    assignmentBytes = members.stream().mapToLong(member -> member.assignment().length).sum();
    storedBytes =
        members.stream()
            .mapToLong(member -> STORED_MEMBER_BYTES + member.subscription().length)
            .sum();
  }

  @Override
  public void resume(Step step) {
    if (stored != null) {
      rebalancer.restore(stored, step);
    }
  }

  @Override
  public boolean exists() {
    return stored != null || hasMembers() || roster.hasInvitations();
  }

  @Override
  public boolean hasMembers() {
    return !roster.isEmpty();
  }

  @Override
  public long sizeBytes() {
    // A usual protocol type is part of what every group takes.
    long typeBytes = Math.max(0, Sizes.of(rebalancer.protocolType()) - Sizes.of("consumer"));
    return roster.sizeBytes() + storedBytes + assignmentBytes + typeBytes;
  }

  /** Of the generation that was last stored. */
  public long assignmentBytes() {
    return assignmentBytes;
  }

  @Override
  public void join(
      JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step) {
    admission.join(request, joiner, reply, step);
  }

  @Override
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
    } else if (rebalancer.phase() == Phase.COMPLETING_REBALANCE
        && !step.room().admits(0, growthBy(request))) {
      step.refuse(reply, GROUP_MAX_SIZE_REACHED);
    } else {
      rebalancer.sync(member(request.memberId()), request, reply, step);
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
  public ErrorCode heartbeat(Claim claim, Step step) {
    ErrorCode error = check(claim);
    if (error != NONE) {
      return error;
    }
    member(claim.memberId()).renewSession(step);
    return rebalancer.phase() == Phase.PREPARING_REBALANCE ? REBALANCE_IN_PROGRESS : NONE;
  }

  @Override
  public List<ErrorCode> leave(List<MemberIdentity> leavers, Step step) {
    int sizeBefore = roster.size();
    List<ErrorCode> outcomes = leavers.stream().map(leaver -> remove(leaver, step)).toList();
    if (roster.size() < sizeBefore) {
      MemberIdentity first = leavers.get(outcomes.indexOf(NONE));
      String id =
          first.memberId().isEmpty() ? String.valueOf(first.groupInstanceId()) : first.memberId();
      rebalancer.rebalance(Rebalance.member(id) + " left" + Rebalance.saying(first.reason()), step);
    } else {
      rebalancer.finishJoinsIfDue(step);
    }
    return outcomes;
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

  @Override
  public ErrorCode checkCommitter(Claim claim, Set<TopicPartition> partitions, Step step) {
    ErrorCode error = check(claim);
    if (error != NONE || step.sponsor() != null) {
      return error;
    }
    member(claim.memberId()).renewSession(step);
    // While joins are still being collected, members commit what they are about to give up.
    return rebalancer.phase() == Phase.COMPLETING_REBALANCE ? REBALANCE_IN_PROGRESS : NONE;
  }

  @Override
  public ErrorCode checkOffsetReader(Claim claim) {
    return NONE;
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

  @Override
  public @Nullable Predicate<String> consumedTopics() {
    return Subscriptions.of(roster, rebalancer.protocolType());
  }

  @Override
  public boolean isAtRest() {
    return rebalancer.phase() == Phase.STABLE
        || (rebalancer.phase() == Phase.EMPTY && !roster.hasInvitations());
  }

  @Override
  public long emptySinceMs() {
    return roster.isEmpty() && stored != null ? stored.currentStateTimestamp() : 0;
  }

  @Override
  public void expire(Step step) {
    rebalancer.expire(step);
  }

  @Override
  public void erase(Step step) {
    if (stored != null) {
      step.store(new GroupRecord.Generation(id, null));
    }
    roster.withdrawInvitations();
  }

  /** Has every member join again. */
  public void rebalance(String cause, Step step) {
    rebalancer.rebalance(cause, step);
  }

  /** Members must not work with assignments that a later coordinator would not know. */
  public void onGenerationNotStored(Step step) {
    if (hasMembers()) {
      roster.members().forEach(member -> member.assignment = WireReader.NO_BYTES);
      rebalance("its assignments could not be stored", step);
    }
  }

  /** Answers every request that is waiting, because the group is no longer run here. */
  public void abandon(ErrorCode told, Step step) {
    List.copyOf(roster.members()).forEach(member -> rebalancer.remove(member, told, step));
  }

  /** Its present state, with a protocol that all members support. It must have members. */
  public GroupMetadataValue export() {
    return rebalancer.state(roster.electProtocol());
  }

  @Override
  public ListedGroup summarize() {
    return new ListedGroup()
        .groupId(id)
        .protocolType(rebalancer.protocolType())
        .groupState(rebalancer.phase().title())
        .groupType("classic");
  }

  public DescribeGroupsResponse.DescribedGroup describe() {
    String protocol = rebalancer.phase() == Phase.STABLE ? rebalancer.protocol() : null;
    return new DescribeGroupsResponse.DescribedGroup()
        .groupId(id)
        .groupState(rebalancer.phase().title())
        .protocolType(rebalancer.protocolType())
        .protocolData(requireNonNullElse(protocol, ""))
        .members(roster.members().stream().map(member -> member.describe(protocol)).toList());
  }
}
