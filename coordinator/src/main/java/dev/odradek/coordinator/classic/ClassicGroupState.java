package dev.odradek.coordinator.classic;

/**
 * The state of a classic group. {@link ClassicRebalance} makes the transitions.
 *
 * <pre>
 * EMPTY      -> PREPARING   a member joins
 * PREPARING  -> COMPLETING  every member has joined, or the rebalance timeout has passed
 * PREPARING  -> EMPTY       no member is left
 * COMPLETING -> STABLE      the leader's SyncGroup brings the assignments
 * COMPLETING -> PREPARING   a member joins, leaves, expires or changes its protocols
 * STABLE     -> PREPARING   the same, or the leader joins again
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

  /** Returns the state's name in responses. */
  public String wireName() {
    return wireName;
  }
}
