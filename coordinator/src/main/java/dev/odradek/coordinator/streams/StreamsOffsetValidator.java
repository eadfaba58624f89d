package dev.odradek.coordinator.streams;

import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.STALE_MEMBER_EPOCH;
import static dev.odradek.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static dev.odradek.protocol.ErrorCode.UNSUPPORTED_VERSION;

import dev.odradek.coordinator.membership.MemberIdAndEpoch;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import java.util.Set;

/**
 * Decides whether a member of a streams group may commit or fetch offsets. The member epoch fences
 * a member that is behind, so that it cannot overwrite the offsets of a task's next owner.
 */
public record StreamsOffsetValidator(StreamsGroupStore store) {

  public ErrorCode validateCommit(MemberIdAndEpoch sender, Set<TopicPartition> partitions) {
    StreamsGroupMember member = store.find(sender.memberId());
    if (member != null && sender.predatesMemberEpochs()) {
      return UNSUPPORTED_VERSION;
    }
    // A commit can cross the heartbeat response that bumps the member epoch.
    int epoch = sender.generationOrEpoch();
    return member != null
            && epoch < member.assignment.epoch()
            && partitions.stream().allMatch(partition -> hasOwnedSince(member, partition, epoch))
        ? NONE
        : validateFetch(sender);
  }

  private boolean hasOwnedSince(StreamsGroupMember member, TopicPartition partition, int epoch) {
    return store.topology().readersOf(partition.topic()).stream()
        .anyMatch(
            reader ->
                member.assignment.hasOwnedSince(
                    new Task(reader.id(), partition.partition()).active(), epoch));
  }

  public ErrorCode validateFetch(MemberIdAndEpoch sender) {
    StreamsGroupMember member = store.find(sender.memberId());
    if (member == null) {
      return UNKNOWN_MEMBER_ID;
    }
    return sender.generationOrEpoch() == member.assignment.epoch() ? NONE : STALE_MEMBER_EPOCH;
  }
}
