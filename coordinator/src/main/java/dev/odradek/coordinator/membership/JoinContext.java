package dev.odradek.coordinator.membership;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * Who sent a JoinGroup.
 *
 * @param uniqueSuffix ends the member id, should a new one be needed
 */
public record JoinContext(String clientId, String host, int version, String uniqueSuffix) {
  /** Leaves room for the suffix in a string of the protocol, whatever the characters. */
  private static final int MAX_PREFIX_LENGTH = 8000;

  public String newMemberId(@Nullable String instanceId) {
    String prefix = requireNonNullElse(instanceId, clientId);
    return prefix.substring(0, Math.min(prefix.length(), MAX_PREFIX_LENGTH)) + "-" + uniqueSuffix;
  }

  public boolean requiresKnownMemberId() {
    return version >= 4;
  }

  public boolean supportsSkippingAssignment() {
    return version >= 9;
  }
}
