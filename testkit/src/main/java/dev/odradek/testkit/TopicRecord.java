package dev.odradek.testkit;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record as the broker holds it. */
public interface TopicRecord {
  /** Returns the index of the record's partition. */
  int partition();

  /** Returns the record's offset in its partition. */
  long offset();

  /** Returns the timestamp in milliseconds since 1970, or -1 if the record has none. */
  long timestamp();

  /** Returns the key, or null if the record has none. */
  byte @Nullable [] key();

  /** Returns the value, or null for a tombstone. */
  byte @Nullable [] value();

  /** Returns the key, decoded as UTF-8. */
  @Nullable String keyText();

  /** Returns the value, decoded as UTF-8. */
  @Nullable String valueText();

  /** Returns the headers in their order. A name may occur more than once. */
  List<Map.Entry<String, byte @Nullable []>> headers();
}
