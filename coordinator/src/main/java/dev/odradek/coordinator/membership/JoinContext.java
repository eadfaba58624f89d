package dev.odradek.coordinator.membership;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * The client that sent a JoinGroup, and the request's version.
 *
 * @param uniqueSuffix the end of the member id, if a new one is needed
 */
public record JoinContext(String clientId, String host, int version, String uniqueSuffix) {
  /** Keeps a member id within the 32,767 bytes of a protocol string, whatever its characters. */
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
