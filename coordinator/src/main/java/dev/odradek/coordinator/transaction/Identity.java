package dev.odradek.coordinator.transaction;

/** A producer id and one of its epochs. */
public record Identity(long id, short epoch) {
  public static final Identity NOBODY = new Identity(-1, (short) -1);

  /** The one above it is kept for the markers that fence it. */
  static final short LAST_EPOCH = Short.MAX_VALUE - 1;

  static Identity firstOf(long id) {
    return new Identity(id, (short) 0);
  }

  boolean isLast() {
    return epoch >= LAST_EPOCH;
  }

  Identity raised() {
    return new Identity(id, (short) (epoch + 1));
  }
}
