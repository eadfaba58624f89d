package dev.odradek.coordinator.classic;

/**
 * Where a group is in its cycle.
 *
 * <pre>
 * EMPTY      to PREPARING   a member joins
 * PREPARING  to COMPLETING  every member has joined, or time is up
 * PREPARING  to EMPTY       no member is left
 * COMPLETING to STABLE      the leader sends the assignments
 * COMPLETING to PREPARING   a member comes, goes or changes its protocols
 * STABLE     to PREPARING   the same, or the leader joins again
 * </pre>
 */
public enum ClassicGroupState {
  EMPTY("Empty"),
  PREPARING_REBALANCE("PreparingRebalance"),
  COMPLETING_REBALANCE("CompletingRebalance"),
  STABLE("Stable");

  private final String wireName;

  ClassicGroupState(String wireName) {
    this.wireName = wireName;
  }

  /** Its name on the wire. */
  public String wireName() {
    return wireName;
  }
}
