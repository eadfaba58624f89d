package dev.odradek.coordinator.transaction;

/** A producer id and one of its epochs. A higher epoch fences every lower one. */
public record ProducerIdAndEpoch(long id, short epoch) {
  public static final ProducerIdAndEpoch NO_PRODUCER = new ProducerIdAndEpoch(-1, (short) -1);

  /**
   * The highest epoch that a producer gets. The one above it is kept for the markers that fence it.
   */
  static final short LAST_EPOCH = Short.MAX_VALUE - 1;

  static ProducerIdAndEpoch withFirstEpoch(long id) {
    return new ProducerIdAndEpoch(id, (short) 0);
  }

  boolean isEpochExhausted() {
    return epoch >= LAST_EPOCH;
  }

  ProducerIdAndEpoch withBumpedEpoch() {
    return new ProducerIdAndEpoch(id, (short) (epoch + 1));
  }
}
