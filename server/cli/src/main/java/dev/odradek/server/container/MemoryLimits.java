package dev.odradek.server.container;

import static dev.odradek.server.config.BrokerConfigKeys.QUEUED_MAX_REQUEST_BYTES;
import static dev.odradek.server.config.BrokerConfigKeys.SOCKET_REQUEST_MAX_BYTES;
import static java.util.Objects.requireNonNull;

import dev.odradek.metadata.config.ConfigKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lowers the default limits on request memory to what a small container's JVM has. */
public final class MemoryLimits {
  private MemoryLimits() {}

  /**
   * Returns the configs whose defaults exceed half of the heap, set to that half. Requests are held
   * in direct memory, of which the JVM allows as much as it has heap, and the other half is left
   * for responses.
   */
  public static Map<String, String> forHeap(long heapBytes) {
    Map<String, String> limits = new HashMap<>();
    for (ConfigKey<? extends Number> limit :
        List.of(QUEUED_MAX_REQUEST_BYTES, SOCKET_REQUEST_MAX_BYTES)) {
      if (heapBytes / 2 < requireNonNull(limit.defaultValue()).longValue()) {
        limits.put(limit.name(), String.valueOf(heapBytes / 2));
      }
    }
    return limits;
  }
}
