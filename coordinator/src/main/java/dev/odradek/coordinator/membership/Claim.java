package dev.odradek.coordinator.membership;

import org.jspecify.annotations.Nullable;

/**
 * Who a request says that it is from. A consumer outside any group claims nothing.
 *
 * @param generation or, in the consumer protocol, the member's epoch
 * @param predatesEpochs whether the request's version is one that a member of that protocol may not
 *     use
 */
public record Claim(
    String memberId, @Nullable String instanceId, int generation, boolean predatesEpochs) {
  public Claim(String memberId, @Nullable String instanceId, int generation) {
    this(memberId, instanceId, generation, false);
  }

  public boolean isAnonymous() {
    return generation < 0 && memberId.isEmpty() && instanceId == null;
  }
}
