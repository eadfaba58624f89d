package dev.odradek.coordinator.delivery;

/** The configs of a share group that decide what happens to its records. */
public record DeliveryLimits(
    int lockDurationMs, int deliveryCountLimit, int maxRecordLocks, boolean hasDeadLetterTopic) {
  DeliveryState stateAfterReject() {
    return hasDeadLetterTopic ? DeliveryState.ARCHIVING : DeliveryState.ARCHIVED;
  }

  DeliveryState stateAfterRelease(int deliveryCount) {
    return deliveryCount >= deliveryCountLimit ? stateAfterReject() : DeliveryState.AVAILABLE;
  }
}
