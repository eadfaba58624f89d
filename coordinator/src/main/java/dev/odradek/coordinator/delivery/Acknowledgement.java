package dev.odradek.coordinator.delivery;

/** What a member says of the offsets from {@code first} to {@code last}. */
public record Acknowledgement(long first, long last, Type type) {
  /** The types in the order of their numbers, from 0. */
  public enum Type {
    /** The offset has no record, as after compaction. */
    GAP,
    ACCEPT,
    RELEASE,
    REJECT,
    RENEW
  }
}
