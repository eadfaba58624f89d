package dev.odradek.protocol.wire;

/** A request, a response or a stored record. */
public interface Message {
  /** Borrows any records that the message holds. */
  void write(WireWriter out, int version);

  /** Tells which groups, topics and partitions it names, and its errors. */
  void accept(MessageVisitor visitor);

  /** Releases the records of a message that owns them, as a fetch's response does. */
  default void releaseRecords() {}

  /** Sets a response's throttle time, if it has one. */
  default void setThrottleTimeMs(int throttleTimeMs) {}
}
