package dev.odradek.coordinator.membership;

import static dev.odradek.platform.Sanitizer.quote;

import org.jspecify.annotations.Nullable;

/**
 * When and why a group began a rebalance. The HTTP API shows it under these names.
 *
 * @param cause completes the sentence "The group rebalances, because ..."
 */
public record Rebalance(long wallMs, String cause) {
  /** Returns the words with which a cause names a member. */
  public static String describeMember(String id) {
    return "member " + quote(id);
  }

  /**
   * Returns the words for the reason that a client gave for joining or leaving (KIP-800), if any.
   */
  public static String describeReason(@Nullable String reason) {
    return reason == null || reason.isBlank() ? "" : ", saying " + quote(reason);
  }
}
