package dev.odradek.coordinator.consumer;

import dev.odradek.coordinator.assign.PartitionId;
import dev.odradek.coordinator.membership.Sizes;
import dev.odradek.coordinator.membership.Step;
import dev.odradek.protocol.message.ConsumerGroupMemberMetadataValue.ClassicMemberMetadata;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One member. Only the {@link Register} changes what is stored of it. */
final class Subscriber {
  /** For each partition in a target, and again for each that a member has. */
  static final int PARTITION_BYTES = 100;

  private static final int OWN_BYTES = 700;

  final String id;
  Profile profile = Profile.BLANK;
  Holding holding = Holding.NOTHING;
  Set<PartitionId> target = Set.of();

  /** The topics that its pattern may match. Null until this coordinator has heard from it. */
  @Nullable Predicate<String> sees;

  private long sessionEndMs = Step.NEVER;

  /** By when it has to give up partitions or, if it is classic, to join or to sync. */
  private long dutyEndMs = Step.NEVER;

  Subscriber(String id) {
    this.id = id;
  }

  /** An estimate of its heap. */
  long sizeBytes() {
    long partitions = (long) target.size() + holding.assigned().size() + holding.revoking().size();
    return OWN_BYTES + Sizes.of(id) + profile.sizeBytes() + partitions * PARTITION_BYTES;
  }

  boolean isClassic() {
    return profile.classic() != null;
  }

  /** A classic member has a timeout of its own. */
  void renewSession(int groupTimeoutMs, Step step) {
    ClassicMemberMetadata classic = profile.classic();
    sessionEndMs =
        step.wakeAt(step.nowMs() + (classic == null ? groupTimeoutMs : classic.sessionTimeoutMs()));
  }

  /** It keeps the deadline of a duty that it already has. */
  void startDuty(Step step) {
    dutyEndMs = step.wakeAt(Math.min(dutyEndMs, step.nowMs() + profile.rebalanceTimeoutMs()));
  }

  void endDuty() {
    dutyEndMs = Step.NEVER;
  }

  long deadlineMs() {
    return Math.min(sessionEndMs, dutyEndMs);
  }
}
