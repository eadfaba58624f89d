package dev.odradek.coordinator.consumer;

import static dev.odradek.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.odradek.protocol.ErrorCode.FENCED_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.UNRELEASED_INSTANCE_ID;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Reply;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.coordinator.membership.Surroundings;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatRequest;
import dev.odradek.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Serves the one request with which a member joins, stays, reports what it has, and leaves. */
record Heartbeats(Register register, Planner planner, Surroundings surroundings) {
  /**
   * A member hears news only in an answer, so it is told to ask this often while news is likely.
   */
  private static final int EAGER_INTERVAL_MS = 250;

  void serve(Heartbeat heartbeat, Reply<ConsumerGroupHeartbeatResponse> reply, Step step) {
    ConsumerGroupHeartbeatRequest request = heartbeat.request();
    Set<PartitionId> owned = heartbeat.owned();
    ErrorCode error = heartbeat.isJoin() ? checkJoin(request) : check(request, owned);
    if (error != NONE) {
      step.answer(reply, reply.refusal().apply(error).errorMessage(explain(error)));
    } else if (request.memberEpoch() < 0) {
      leave(register.member(request.memberId()), request.memberEpoch(), step);
      step.answer(
          reply,
          new ConsumerGroupHeartbeatResponse()
              .memberId(request.memberId())
              .memberEpoch(request.memberEpoch()));
    } else {
      enrol(heartbeat, step);
      step.then(() -> renewSession(register.member(request.memberId()), step));
      step.then(() -> planner.limit(register.member(request.memberId()), heartbeat.sees()));
      step.then(() -> planner.plan(step));
      step.then(reply, () -> advance(heartbeat, owned, reply, step));
    }
  }

  private ErrorCode checkJoin(ConsumerGroupHeartbeatRequest request) {
    Subscriber earlier = register.find(request.memberId(), request.instanceId());
    if (earlier == null) {
      return register.members().size() < surroundings.settings().consumer().maxSize()
          ? NONE
          : GROUP_MAX_SIZE_REACHED;
    }
    // A classic static member says nothing when it stops.
    return earlier.id.equals(request.memberId())
            || earlier.isClassic()
            || earlier.holding.epoch() == Heartbeat.STEP_OUT
        ? NONE
        : UNRELEASED_INSTANCE_ID;
  }

  private ErrorCode check(ConsumerGroupHeartbeatRequest request, @Nullable Set<PartitionId> owned) {
    ErrorCode error = register.check(request.memberId(), request.instanceId());
    return error == NONE
            && request.memberEpoch() > 0
            && !register.member(request.memberId()).holding.admits(request.memberEpoch(), owned)
        ? FENCED_MEMBER_EPOCH
        : error;
  }

  private static String explain(ErrorCode error) {
    return switch (error) {
      case GROUP_MAX_SIZE_REACHED -> "The group is full. Raise group.consumer.max.size.";
      case UNRELEASED_INSTANCE_ID, FENCED_INSTANCE_ID ->
          "Another member has this group.instance.id. Stop it, or wait for its session to end.";
      default ->
          "The member has fallen out of the group. It has to drop its partitions and join again.";
    };
  }

  private void leave(Subscriber member, int epoch, Step step) {
    if (epoch == Heartbeat.STEP_OUT) {
      register.storeHolding(member.id, Holding.of(epoch, member.holding.assigned().keySet()), step);
      step.then(member::endDuty);
    } else {
      register.expel(List.of(member), "left", step);
      step.then(planner::forgetIfEmpty);
    }
  }

  private void enrol(Heartbeat heartbeat, Step step) {
    ConsumerGroupHeartbeatRequest request = heartbeat.request();
    Subscriber earlier = register.find(request.memberId(), request.instanceId());
    Profile profile =
        heartbeat.revise(earlier == null || heartbeat.isJoin() ? Profile.BLANK : earlier.profile);
    if (heartbeat.pattern() != null) {
      planner.adopt(profile.pattern(), heartbeat.pattern());
    }
    register.enrol(request.memberId(), profile, earlier, step);
  }

  private void renewSession(Subscriber member, Step step) {
    member.renewSession(surroundings.sessionTimeoutMs(register.groupId), step);
  }

  private void advance(
      Heartbeat heartbeat,
      @Nullable Set<PartitionId> owned,
      Reply<ConsumerGroupHeartbeatResponse> reply,
      Step step) {
    Subscriber member = register.member(heartbeat.request().memberId());
    Holding next = register.nextHolding(member, owned);
    if (!next.equals(member.holding)) {
      register.lost.note(
          member,
          member.holding.all().filter(each -> !next.hasHad(each, next.epoch())).toList(),
          step);
      register.storeHolding(member.id, next, step);
      step.then(
          () -> {
            member.endDuty();
            if (!next.revoking().isEmpty()) {
              member.startDuty(step);
            }
          });
    }
    int intervalMs = surroundings.heartbeatIntervalMs(register.groupId);
    var response =
        new ConsumerGroupHeartbeatResponse()
            .memberId(member.id)
            .memberEpoch(next.epoch())
            .heartbeatIntervalMs(
                next.isWaiting() || planner.expectsChange(step)
                    ? Math.min(intervalMs, EAGER_INTERVAL_MS)
                    : intervalMs);
    if (heartbeat.saysEverything()
        || !next.assigned().keySet().equals(member.holding.assigned().keySet())) {
      response.assignment(
          new ConsumerGroupHeartbeatResponse.Assignment()
              .topicPartitions(
                  PartitionId.byTopic(
                      next.assigned().keySet(),
                      (topicId, indexes) ->
                          new ConsumerGroupHeartbeatResponse.TopicPartitions()
                              .topicId(topicId)
                              .partitions(indexes))));
    }
    step.answer(reply, response);
  }
}
