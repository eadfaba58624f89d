package dev.odradek.coordinator.membership;

import org.jspecify.annotations.Nullable;

/**
 * Who a request says that it is from. A consumer outside any group claims nothing.
 *
 * @param generationOrEpoch or, in the consumer protocol, the member's epoch
 * @param predatesMemberEpochs whether the request's version is one that a member of that protocol
 *     may not use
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
