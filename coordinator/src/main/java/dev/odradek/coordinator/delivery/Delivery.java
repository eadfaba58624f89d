package dev.odradek.coordinator.delivery;

/**
 * The state of one record in a {@link DeliveryWindow}.
 *
 * @param holder the member that has acquired it, or empty
 * @param writeId the write that stores its {@code next} state, or 0. It stays acquired until then
 */
record Delivery(
    DeliveryState state,
    int count,
    String holder,
    long lockDeadlineMs,
    long writeId,
    DeliveryState next) {
  static final Delivery NEW = of(DeliveryState.AVAILABLE, 0);

  static Delivery of(DeliveryState state, int count) {
    // Without its count, a finished record is one range with its finished neighbours.
    return new Delivery(state, state.isFinished() ? 0 : count, "", 0, 0, state);
  }

  static Delivery acquired(int count, String holder, long lockDeadlineMs) {
    return new Delivery(
        DeliveryState.ACQUIRED, count, holder, lockDeadlineMs, 0, DeliveryState.ACQUIRED);
  }

  /** Returns true if it is acquired, and no write is about to change that. */
  boolean isLocked() {
    return state == DeliveryState.ACQUIRED && writeId == 0;
  }

  Delivery lockedUntil(long deadlineMs) {
    return new Delivery(state, count, holder, deadlineMs, writeId, next);
  }

  Delivery awaiting(long id, DeliveryState stored) {
    return new Delivery(state, count, holder, lockDeadlineMs, id, stored);
  }
}
