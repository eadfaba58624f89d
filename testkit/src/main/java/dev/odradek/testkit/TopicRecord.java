package dev.odradek.testkit;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record as the broker holds it. */
public interface TopicRecord {
  /** The number of its partition. */
  int partition();

  /** Its place in the partition. */
  long offset();

  /** In milliseconds since 1970, or -1 if it has none. */
  long timestamp();

  /** Null if it has none. */
  byte @Nullable [] key();

  /** Null for a tombstone. */
  byte @Nullable [] value();

  /** The key, read as UTF-8. */
  @Nullable String keyText();

  /** The value, read as UTF-8. */
  @Nullable String valueText();

  /** In their order. A name may come more than once. */
  List<Map.Entry<String, byte @Nullable []>> headers();
}
