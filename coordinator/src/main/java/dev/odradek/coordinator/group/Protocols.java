package dev.odradek.coordinator.group;

import static dev.odradek.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.odradek.protocol.ErrorCode.REBALANCE_IN_PROGRESS;

import dev.odradek.coordinator.classic.ClassicGroup;
import dev.odradek.coordinator.consumer.ConsumerGroup;
import dev.odradek.coordinator.consumer.Heartbeat;
import dev.odradek.coordinator.membership.GroupSettings;
import dev.odradek.coordinator.membership.Joiner;
import dev.odradek.coordinator.membership.Membership;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.coordinator.record.ConsumerRecord;
import dev.odradek.coordinator.record.GroupRecord;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupDescribeResponse;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import dev.odradek.protocol.message.DescribeGroupsResponse;
import dev.odradek.protocol.message.GroupMetadataValue;
import dev.odradek.protocol.message.JoinGroupRequest;
import dev.odradek.protocol.message.JoinGroupResponse;
import dev.odradek.protocol.message.LeaveGroupRequest.MemberIdentity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which protocol a group uses. It is the consumer protocol from when the first such member joins
 * until only classic members are left, or a classic one joins the empty group. Each change is one
 * batch of records.
 */
public final class Protocols {
  private final String groupId;
  private final GroupSettings settings;
  private final ConsumerGroup consumer;
  private ClassicGroup classic;

  Protocols(String groupId, Surroundings surroundings) {
    this.groupId = groupId;
    settings = surroundings.settings();
    consumer = new ConsumerGroup(groupId, surroundings);
    classic = new ClassicGroup(groupId, settings);
  }

  void apply(GroupRecord record) {
    if (record instanceof GroupRecord.Generation generation) {
      classic.apply(generation);
    } else {
      consumer.apply((ConsumerRecord) record);
    }
  }

  Membership inUse() {
    return consumer.exists() ? consumer : classic;
  }

  boolean isBlank() {
    return !classic.exists() && consumer.isBlank();
  }

  public void join(
      JoinGroupRequest request, Joiner joiner, Reply<JoinGroupResponse> reply, Step step) {
    if (consumer.exists() && !consumer.hasMembers()) {
      // The record keeps the time from which the offsets age, should the join come to nothing.
      step.store(
          new GroupRecord.Generation(
              groupId, new GroupMetadataValue().currentStateTimestamp(consumer.emptySinceMs())));
      consumer.erase(step);
    }
    step.then(reply, () -> inUse().join(request, joiner, reply, step));
    step.then(() -> downgradeIfDue(step));
  }

  public void heartbeat(
      Heartbeat heartbeat, Reply<ConsumerGroupHeartbeatResponse> reply, Step step) {
    if (!hasRoomFor(heartbeat, step)) {
      step.answer(
          reply,
          reply
              .refusal()
              .apply(GROUP_MAX_SIZE_REACHED)
              .errorMessage(
                  "The broker's heap has no room for this member. Delete groups that are not in use, or give the broker a larger heap."));
      return;
    }
    String obstacle = consumer.exists() ? null : upgrade(heartbeat, step);
    if (obstacle != null) {
      step.answer(reply, reply.refusal().apply(GROUP_ID_NOT_FOUND).errorMessage(obstacle));
      return;
    }
    step.then(reply, () -> consumer.heartbeat(heartbeat, reply, step));
    step.then(() -> downgradeIfDue(step));
  }

  private boolean hasRoomFor(Heartbeat heartbeat, Step step) {
    if (heartbeat.request().memberEpoch() < 0 || (!heartbeat.isJoin() && !consumer.exists())) {
      return true;
    }
    // An upgrade unpacks the classic members' assignments, in which a partition is an int.
    long upgradeBytes =
        consumer.exists()
            ? 0
            : ConsumerGroup.sizeOfPartitions(classic.assignmentBytes() / Integer.BYTES);
    return step.room().admits(0, consumer.growthBy(heartbeat) + upgradeBytes);
  }

  public List<ErrorCode> leave(List<MemberIdentity> leavers, Step step) {
    List<ErrorCode> outcomes = inUse().leave(leavers, step);
    step.then(() -> downgradeIfDue(step));
    return outcomes;
  }

  public void expire(Step step) {
    inUse().expire(step);
    step.then(() -> downgradeIfDue(step));
  }

  /** Returns why it cannot be done, if so. */
  private @Nullable String upgrade(Heartbeat heartbeat, Step step) {
    if (!heartbeat.isJoin()) {
      return "There is no such group of the consumer protocol.";
    }
    if (classic.hasMembers() && !settings.consumer().mayUpgrade()) {
      return "The group has classic members, and group.consumer.migration.policy forbids its upgrade. Stop them first.";
    }
    if (!consumer.takeOver(
        classic.hasMembers() ? classic.export() : new GroupMetadataValue(), step)) {
      return "The group has classic members that are not consumers, or have an assignor of their own. Stop them first.";
    }
    classic.erase(step);
    step.then(
        () -> {
          classic.abandon(REBALANCE_IN_PROGRESS, step);
          classic = new ClassicGroup(groupId, settings);
          consumer.resume(step);
        });
    return null;
  }

  private void downgradeIfDue(Step step) {
    GroupMetadataValue state = settings.consumer().mayDowngrade() ? consumer.asClassic() : null;
    if (state != null && state.members().size() <= settings.maxSize()) {
      consumer.erase(step);
      step.store(new GroupRecord.Generation(groupId, state.currentStateTimestamp(step.wallMs())));
      step.then(
          () -> {
            classic.resume(step);
            classic.rebalance("only classic members are left", step);
          });
    }
  }

  public void onGenerationNotStored(Step step) {
    classic.onGenerationNotStored(step);
  }

  /** Answers every request that is waiting, because this broker no longer runs the group. */
  public void abandon(Step step) {
    classic.abandon(NOT_COORDINATOR, step);
  }

  /** Null if it uses the other protocol. */
  public DescribeGroupsResponse.@Nullable DescribedGroup describeClassic() {
    return consumer.exists() ? null : classic.describe();
  }

  /** Null if it uses the other protocol. */
  public ConsumerGroupDescribeResponse.@Nullable DescribedGroup describeConsumer() {
    return consumer.exists() ? consumer.describe() : null;
  }
}
