package dev.odradek.coordinator.delivery;

import dev.odradek.protocol.wire.MalformedException;

/** The offsets from {@code first} to {@code last}, which have one state and delivery count. */
public record StateBatch(long first, long last, DeliveryState state, int deliveryCount) {
  /** Reads the fields of a stored or sent batch, or throws {@link MalformedException}. */
  public static StateBatch of(long first, long last, byte state, short deliveryCount) {
    if (first < 0 || last < first || last == Long.MAX_VALUE || deliveryCount < 0) {
      throw new MalformedException(
          "a state batch has the offsets %d to %d, and the count %d"
              .formatted(first, last, deliveryCount));
    }
    return new StateBatch(first, last, DeliveryState.ofStored(state), deliveryCount);
  }

  public long size() {
    return last - first + 1;
  }
}
