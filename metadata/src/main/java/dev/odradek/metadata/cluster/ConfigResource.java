package dev.odradek.metadata.cluster;

import org.jspecify.annotations.Nullable;

/** Something that has settings of its own in the store. */
public record ConfigResource(Type type, String name) {
  /** Holds the values that every broker falls back on. */
  public static final ConfigResource DEFAULT_BROKER = new ConfigResource(Type.BROKER, "<default>");

  /** What sort of thing it is. */
  public enum Type {
    TOPIC,
    GROUP,
    BROKER,
    LOGGERS
  }

  public static ConfigResource group(String id) {
    return new ConfigResource(Type.GROUP, id);
  }

  public static ConfigResource broker(int id) {
    return new ConfigResource(Type.BROKER, String.valueOf(id));
  }

  public static ConfigResource loggersOf(int brokerId) {
    return new ConfigResource(Type.LOGGERS, String.valueOf(brokerId));
  }

  // Written out, because a record's own equals and hashCode take long to link on first use.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConfigResource that && type == that.type && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
