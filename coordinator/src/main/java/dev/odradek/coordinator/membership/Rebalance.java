package dev.odradek.coordinator.membership;

import static dev.odradek.platform.Sanitizer.quote;

import org.jspecify.annotations.Nullable;

/**
 * When and why a group's partitions were last dealt out again.
 *
 * @param cause finishes "It rebalances because ..."
 */
public record Rebalance(long wallMs, String cause) {
  /** How a cause names a member. */
  public static String describeMember(String id) {
    return "member " + quote(id);
  }

  /** Clients may say why they join or leave. */
  public static String describeReason(@Nullable String reason) {
    return reason == null || reason.isBlank() ? "" : ", saying " + quote(reason);
  }
}
