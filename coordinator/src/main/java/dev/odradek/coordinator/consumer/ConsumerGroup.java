package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.STALE_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Claim;
import dev.odradek.coordinator.membership.Joiner;
import dev.odradek.coordinator.membership.Membership;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Sponsor;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.coordinator.record.ConsumerRecord;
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
public final class ConsumerGroup implements Membership {
  private static final int RETRY_MS = 1000;

  private final Surroundings surroundings;
  private final Register register;
  private final Planner planner;

  public ConsumerGroup(String id, Surroundings surroundings) {
    this.surroundings = surroundings;
    register = new Register(id);
    planner = new Planner(register, surroundings);
  }

  public void apply(ConsumerRecord record) {
    register.apply(record);
  }

  @Override
  public void resume(Step step) {
    for (Subscriber member : register.members()) {
      member.renewSession(surroundings.sessionTimeoutMs(register.groupId), step);
      if (!member.holding.revoking().isEmpty()) {
        member.startDuty(step);
      }
    }
  }

  @Override
  public boolean exists() {
    return register.exists();
  }

  @Override
  public boolean hasMembers() {
    return !register.members().isEmpty();
  }

  @Override
  public long sizeBytes() {
    return register.sizeBytes() + planner.patternBytes();
  }

  public boolean isBlank() {
    return register.isBlank();
  }

  /** What that many partitions take once they are assigned. */
  public static long sizeOfPartitions(long count) {
    return 2 * count * Subscriber.PARTITION_BYTES;
  }

  /** About what serving the heartbeat would add to the size. */
  public long growthBy(Heartbeat heartbeat) {
    Subscriber earlier =
        register.find(heartbeat.request().memberId(), heartbeat.request().instanceId());
    if (earlier == null && !heartbeat.isJoin()) {
      return 0;
    }
    Profile profile =
        heartbeat.revise(earlier == null || heartbeat.isJoin() ? Profile.BLANK : earlier.profile);
    long memberBytes = register.growthBy(heartbeat.request().memberId(), profile, earlier);
    if (hasMembers()) {
      return memberBytes; // The planner asks for room when it comes to deal further partitions.
    }
    ClusterSnapshot cluster = surroundings.cluster().get();
    return memberBytes
        + sizeOfPartitions(
            profile.topics().stream()
                .map(cluster::topic)
                .filter(Objects::nonNull)
                .mapToLong(topic -> topic.partitions().size())
                .sum());
  }

  public void heartbeat(
      Heartbeat heartbeat, Reply<ConsumerGroupHeartbeatResponse> reply, Step step) {
    new Heartbeats(register, planner, surroundings).serve(heartbeat, reply, step);
  }

  private ClassicGuests guests() {
    return new ClassicGuests(register, planner, surroundings);
  }

  @Override
  public ErrorCode heartbeat(Claim claim, Step step) {
    return guests().heartbeat(claim, step);
  }

  @Override
  public void join(
      JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step) {
    guests().join(request, joiner, reply, step);
  }

  @Override
  public void sync(SyncGroupRequest request, Reply<SyncGroupResponse> reply, Step step) {
    guests().sync(request, reply, step);
  }

  @Override
  public List<ErrorCode> leave(List<MemberIdentity> leavers, Step step) {
    Set<Subscriber> gone = new LinkedHashSet<>();
    List<ErrorCode> outcomes = new ArrayList<>();
    for (MemberIdentity leaver : leavers) {
      Subscriber member = register.find(leaver.memberId(), leaver.groupInstanceId());
      // An operator removes a static member by its instance id alone.
      ErrorCode error =
          member != null && leaver.memberId().isEmpty()
              ? NONE
              : register.check(leaver.memberId(), leaver.groupInstanceId());
      if (error == NONE) {
        gone.add(member);
      }
      outcomes.add(error);
    }
    expel(gone, "left", step);
    return outcomes;
  }

  private void expel(Collection<Subscriber> members, String deed, Step step) {
    register.expel(members, deed, step);
    step.then(planner::forgetIfEmpty);
  }

  @Override
  public void expire(Step step) {
    List<Subscriber> late = new ArrayList<>();
    for (Subscriber member : register.members()) {
      if (member.deadlineMs() <= step.nowMs()) {
        late.add(member);
        step.wakeAt(step.nowMs() + RETRY_MS); // Its removal may not get stored.
      } else {
        step.wakeAt(member.deadlineMs());
      }
    }
    register.lost.expire(step);
    for (Subscriber member : late) {
      register.lost.note(member, member.holding.all().toList(), step);
    }
    expel(late, "sent no heartbeat, or gave up no partition, in time", step);
  }

  @Override
  public ErrorCode checkCommitter(Claim claim, Set<TopicPartition> partitions, Step step) {
    Subscriber member = register.find(claim.memberId(), null);
    if (member != null && !member.isClassic() && claim.predatesEpochs()) {
      return UNSUPPORTED_VERSION;
    }
    // A stock consumer gives partitions up between polls, and then vouches for what it polled
    // before with its new epoch. Their next owner may have processed those records already.
    Sponsor sponsor = step.sponsor();
    if (member != null
        && !member.isClassic()
        && sponsor != null
        && (register.lost.refuses(member, idsOf(partitions), sponsor.producerId())
            || lacksAny(member, partitions))) {
      return STALE_MEMBER_EPOCH;
    }
    // A commit can cross the answer that raises the epoch. It is sound if its partitions stayed.
    ClusterSnapshot cluster = surroundings.cluster().get();
    return member != null
            && claim.generation() < member.holding.epoch()
            && partitions.stream()
                .allMatch(
                    each ->
                        member.holding.hasHad(
                            new PartitionId(cluster.idOf(each.topic()), each.partition()),
                            claim.generation()))
        ? NONE
        : checkEpoch(claim);
  }

  private Stream<PartitionId> idsOf(Set<TopicPartition> partitions) {
    ClusterSnapshot cluster = surroundings.cluster().get();
    return partitions.stream()
        .map(each -> new PartitionId(cluster.idOf(each.topic()), each.partition()));
  }

  @Override
  public void noteOffsetFetch(Claim claim, Predicate<TopicPartition> isAsked) {
    Subscriber member = register.find(claim.memberId(), null);
    if (member != null) {
      ClusterSnapshot cluster = surroundings.cluster().get();
      register.lost.forgetRegained(
          member,
          partition -> {
            Topic topic = cluster.topic(partition.topicId());
            return topic != null
                && isAsked.test(new TopicPartition(topic.name(), partition.index()));
          });
    }
  }

  @Override
  public boolean awaitsEndOf(long producerId) {
    return register.lost.hasRefused(producerId);
  }

  @Override
  public void noteEndOf(long producerId) {
    register.lost.forgetRefusalsOf(producerId);
  }

  /** Only partitions that the group deals out count. */
  private boolean lacksAny(Subscriber member, Set<TopicPartition> partitions) {
    ClusterSnapshot cluster = surroundings.cluster().get();
    List<TopicPartition> foreign =
        partitions.stream()
            .filter(
                each ->
                    !member.holding.hasHad(
                        new PartitionId(cluster.idOf(each.topic()), each.partition()),
                        member.holding.epoch()))
            .toList();
    return !foreign.isEmpty()
        && foreign.stream().map(TopicPartition::topic).anyMatch(consumedTopics());
  }

  @Override
  public ErrorCode checkOffsetReader(Claim claim) {
    return claim.isAnonymous() ? NONE : checkEpoch(claim);
  }

  private ErrorCode checkEpoch(Claim claim) {
    Subscriber member = register.find(claim.memberId(), null);
    if (member == null) {
      return UNKNOWN_MEMBER_ID;
    }
    return claim.generation() == member.holding.epoch()
        ? NONE
        : member.isClassic() ? ILLEGAL_GENERATION : STALE_MEMBER_EPOCH;
  }

  @Override
  public Predicate<String> consumedTopics() {
    return planner.consumedTopics();
  }

  @Override
  public boolean isAtRest() {
    return true; // A member names its topics as it joins.
  }

  @Override
  public long emptySinceMs() {
    return hasMembers() ? 0 : register.targetWallMs();
  }

  @Override
  public void erase(Step step) {
    register.erase(step);
    step.then(planner::forgetIfEmpty);
  }

  /** Stores a classic group's members as its own, if it can, and returns whether it did. */
  public boolean takeOver(GroupMetadataValue classic, Step step) {
    return conversion().fromClassic(classic, step);
  }

  /** Null unless it has members, and all are classic. */
  public @Nullable GroupMetadataValue asClassic() {
    if (!hasMembers() || !register.members().stream().allMatch(Subscriber::isClassic)) {
      return null;
    }
    return register.members().iterator().next().profile.protocols().stream()
        .map(ClassicProtocol::name)
        .filter(guests()::doAllSupport)
        .findFirst()
        .map(conversion()::toClassic)
        .orElseThrow();
  }

  private Conversion conversion() {
    return new Conversion(register, new ClassicBytes(surroundings.cluster().get()));
  }

  @Override
  public ListedGroup summarize() {
    return new Description(register, surroundings.cluster().get()).brief();
  }

  public ConsumerGroupDescribeResponse.DescribedGroup describe() {
    return new Description(register, surroundings.cluster().get()).full(planner.assignorName());
  }
}
