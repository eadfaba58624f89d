package dev.odradek.protocol.wire;

/** A request, a response or a stored record. */
public interface Message {
  /** Serializes the message. It borrows any records that the message holds. */
  void write(WireWriter out, int version);

  /** Passes the groups, topics, partitions and errors in this message to the visitor. */
  void accept(MessageVisitor visitor);

  /** Releases the records of a message that owns them, as a Fetch response does. */
  default void releaseRecords() {}

  /** Sets a response's throttle time, if it has one. */
  default void setThrottleTimeMs(int throttleTimeMs) {}
}
