package dev.odradek.coordinator.group;

import org.jspecify.annotations.Nullable;

/** Who a request says that it is from. A consumer outside any group claims nothing. */
public record Claim(String memberId, @Nullable String instanceId, int generation) {
  boolean isAnonymous() {
    return generation < 0 && memberId.isEmpty() && instanceId == null;
  }
}
