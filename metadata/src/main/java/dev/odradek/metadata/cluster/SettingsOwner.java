package dev.odradek.metadata.cluster;

import org.jspecify.annotations.Nullable;

/** Something that has settings of its own in the store. */
public record SettingsOwner(Kind kind, String name) {
  /** Holds the values that every broker falls back on. */
  public static final SettingsOwner ALL_BROKERS = new SettingsOwner(Kind.BROKER, "<default>");

  /** What sort of thing it is. */
  public enum Kind {
    TOPIC,
    GROUP,
    BROKER,
    LOGGERS
  }

  public static SettingsOwner group(String id) {
    return new SettingsOwner(Kind.GROUP, id);
  }

  public static SettingsOwner broker(int id) {
    return new SettingsOwner(Kind.BROKER, String.valueOf(id));
  }

  public static SettingsOwner loggersOf(int brokerId) {
    return new SettingsOwner(Kind.LOGGERS, String.valueOf(brokerId));
  }

  // Written out, because a record's own equals and hashCode take long to link on first use.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SettingsOwner that && kind == that.kind && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }
}
