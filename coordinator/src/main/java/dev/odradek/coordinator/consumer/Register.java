package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.util.Objects.requireNonNull;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Rebalance;
import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.record.ConsumerRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupMetadataValue;
import dev.odradek.protocol.message.ConsumerGroupTargetAssignmentMemberValue;
import dev.odradek.protocol.message.ConsumerGroupTargetAssignmentMetadataValue;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What is stored of a group, and the records that change it. */
final class Register {
  /** A member joins with epoch 0, so no group has that. */
  static final int FIRST_EPOCH = 1;

  final String groupId;
  private final Map<String, Subscriber> members = new LinkedHashMap<>();
  private final Map<String, Subscriber> byInstanceId = new HashMap<>();
  final LostPartitions lost = new LostPartitions();
  private Map<PartitionId, Subscriber> owners = new HashMap<>();
  private @Nullable ConsumerGroupMetadataValue group;
  private @Nullable ConsumerGroupTargetAssignmentMetadataValue targets;
  private long sizeBytes;

  Register(String groupId) {
    this.groupId = groupId;
  }

  /**
   * After compaction, a member's records can come in any order, and a partition's next owner before
   * its release.
   */
  void apply(ConsumerRecord record) {
    if (record instanceof ConsumerRecord.Epoch epoch) {
      group = epoch.state();
    } else if (record instanceof ConsumerRecord.TargetEpoch targetEpoch) {
      targets = targetEpoch.state();
    } else if (record instanceof ConsumerRecord.Member member) {
      var state = member.state();
      change(
          member.memberId(),
          each -> setProfile(each, state == null ? Profile.BLANK : Profile.of(state)));
    } else if (record instanceof ConsumerRecord.Current current) {
      var state = current.state();
      change(
          current.memberId(),
          each -> setHolding(each, state == null ? Holding.NOTHING : Holding.of(state)));
    } else if (record instanceof ConsumerRecord.Target target) {
      var state = target.state();
      change(
          target.memberId(),
          each ->
              each.target =
                  state == null
                      ? Set.of()
                      : PartitionId.allIn(
                          state.topicPartitions(),
                          topic -> topic.topicId(),
                          topic -> topic.partitions()));
    }
  }

  @SuppressWarnings("ReferenceEquality") // Only a tombstone gives these very objects.
  private void change(String memberId, Consumer<Subscriber> change) {
    sizeBytes -= members.containsKey(memberId) ? member(memberId).sizeBytes() : 0;
    Subscriber member = members.computeIfAbsent(memberId, Subscriber::new);
    change.accept(member);
    if (member.profile == Profile.BLANK
        && member.holding == Holding.NOTHING
        && member.target.isEmpty()) {
      members.remove(memberId);
    } else {
      sizeBytes += member.sizeBytes();
    }
    if (members.isEmpty()) {
      owners = new HashMap<>(); // A map never gives up its table.
    }
  }

  private void setProfile(Subscriber member, Profile profile) {
    byInstanceId.remove(member.profile.instanceId(), member);
    if (profile.instanceId() != null) {
      byInstanceId.put(profile.instanceId(), member);
    }

    member.profile = profile;
  }

  private void setHolding(Subscriber member, Holding holding) {
    member.holding.all().forEach(partition -> owners.remove(partition, member));
    holding.all().forEach(partition -> owners.put(partition, member));
    member.holding = holding;
  }

  boolean exists() {
    return group != null;
  }

  int epoch() {
    return group == null ? FIRST_EPOCH : group.epoch();
  }

  /** Of the topics that the targets were worked out for. */
  long topicsHash() {
    return group == null ? 0 : group.metadataHash();
  }

  int targetEpoch() {
    return targets == null ? FIRST_EPOCH : targets.assignmentEpoch();
  }

  long targetWallMs() {
    return targets == null ? 0 : targets.assignmentTimestamp();
  }

  boolean areTargetsStale() {
    return targetEpoch() < epoch();
  }

  boolean isBlank() {
    return group == null && targets == null && members.isEmpty();
  }

  long sizeBytes() {
    return sizeBytes + lost.sizeBytes();
  }

  /** What {@link #enrol} would add to the size. */
  long growthBy(String memberId, Profile profile, @Nullable Subscriber earlier) {
    if (earlier == null) {
      return new Subscriber(memberId).sizeBytes() + profile.sizeBytes();
    }
    long idBytes = Sizes.of(memberId) - Sizes.of(earlier.id);
    return profile.equals(earlier.profile)
        ? idBytes
        : idBytes + profile.sizeBytes() - earlier.profile.sizeBytes();
  }

  Collection<Subscriber> members() {
    return members.values();
  }

  Subscriber member(String memberId) {
    return requireNonNull(members.get(memberId));
  }

  @Nullable Subscriber find(String memberId, @Nullable String instanceId) {
    return instanceId == null ? members.get(memberId) : byInstanceId.get(instanceId);
  }

  /** NONE if there is such a member, and no later one has taken its instance id. */
  ErrorCode check(String memberId, @Nullable String instanceId) {
    Subscriber member = find(memberId, instanceId);
    return member == null
        ? UNKNOWN_MEMBER_ID
        : member.id.equals(memberId) ? NONE : FENCED_INSTANCE_ID;
  }

  /** What the member would have next, if it owns what it says. */
  Holding nextHolding(Subscriber member, @Nullable Set<PartitionId> owned) {
    return member.holding.towards(
        member.target,
        targetEpoch(),
        owned,
        partition -> owners.getOrDefault(partition, member).equals(member));
  }

  /** Stores a new member, a changed one, or the next life of the static member {@code earlier}. */
  void enrol(String memberId, Profile profile, @Nullable Subscriber earlier, Step step) {
    if (earlier != null && !earlier.id.equals(memberId)) {
      storeRemoval(earlier, step);
      storeTarget(memberId, earlier.target, step);
      storeHolding(memberId, Holding.of(0, earlier.holding.assigned().keySet()), step);
    } else if (earlier != null && earlier.profile.equals(profile)) {
      return;
    }
    storeProfile(memberId, profile, step);
    if (earlier == null || !earlier.profile.asksTheSameAs(profile)) {
      step.rebalanceBecause(
          Rebalance.member(memberId) + (earlier == null ? " joined" : " changed its subscription"));
      storeEpoch(epoch() + 1, topicsHash(), step);
    }
  }

  void expel(Collection<Subscriber> leavers, String deed, Step step) {
    if (leavers.isEmpty()) {
      return;
    }
    step.rebalanceBecause(Rebalance.member(leavers.iterator().next().id) + " " + deed);
    storeEpoch(epoch() + 1, topicsHash(), step);
    leavers.forEach(leaver -> storeRemoval(leaver, step));
    if (leavers.size() == members.size()) {
      storeTargetEpoch(epoch() + 1, step); // Its time is when the offsets start to age.
    }
  }

  void erase(Step step) {
    members().forEach(member -> storeRemoval(member, step));
    step.store(new ConsumerRecord.TargetEpoch(groupId, null));
    step.store(new ConsumerRecord.Epoch(groupId, null));
  }

  private void storeRemoval(Subscriber member, Step step) {
    step.store(new ConsumerRecord.Current(groupId, member.id, null));
    step.store(new ConsumerRecord.Target(groupId, member.id, null));
    step.store(new ConsumerRecord.Member(groupId, member.id, null));
  }

  void storeProfile(String memberId, Profile profile, Step step) {
    step.store(new ConsumerRecord.Member(groupId, memberId, profile.toStored()));
  }

  void storeHolding(String memberId, Holding holding, Step step) {
    step.store(new ConsumerRecord.Current(groupId, memberId, holding.toStored()));
  }

  void storeTarget(String memberId, Set<PartitionId> target, Step step) {
    var topics =
        PartitionId.byTopic(
            target,
            (topicId, indexes) ->
                new ConsumerGroupTargetAssignmentMemberValue.TopicPartition()
                    .topicId(topicId)
                    .partitions(indexes));
    step.store(
        new ConsumerRecord.Target(
            groupId,
            memberId,
            new ConsumerGroupTargetAssignmentMemberValue().topicPartitions(topics)));
  }

  void storeEpoch(int epoch, long topicsHash, Step step) {
    step.store(
        new ConsumerRecord.Epoch(
            groupId, new ConsumerGroupMetadataValue().epoch(epoch).metadataHash(topicsHash)));
  }

  void storeTargetEpoch(int epoch, Step step) {
    step.store(
        new ConsumerRecord.TargetEpoch(
            groupId,
            new ConsumerGroupTargetAssignmentMetadataValue()
                .assignmentEpoch(epoch)
                .assignmentTimestamp(step.wallMs())));
  }
}
