package dev.odradek.coordinator.record;

import org.jspecify.annotations.Nullable;

/** A record of an internal topic, encoded when asked. */
public interface StoredRecord {
  byte[] key();

  /** Null for a tombstone. */
  byte @Nullable [] value();
}
