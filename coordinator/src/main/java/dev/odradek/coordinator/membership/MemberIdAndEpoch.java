package dev.odradek.coordinator.membership;

import org.jspecify.annotations.Nullable;

/**
 * The member that a request says it comes from. A consumer that assigns its own partitions, or an
 * admin client, names none.
 *
 * @param generationOrEpoch the generation in the classic protocol, and the member epoch in the
 *     consumer protocol
 * @param predatesMemberEpochs whether the request's version is too old for a member that uses the
 *     consumer protocol
 */
public record MemberIdAndEpoch(
    String memberId,
    @Nullable String instanceId,
    int generationOrEpoch,
    boolean predatesMemberEpochs) {
  public MemberIdAndEpoch(String memberId, @Nullable String instanceId, int generationOrEpoch) {
    this(memberId, instanceId, generationOrEpoch, false);
  }

  public boolean isAnonymous() {
    return generationOrEpoch < 0 && memberId.isEmpty() && instanceId == null;
  }
}
