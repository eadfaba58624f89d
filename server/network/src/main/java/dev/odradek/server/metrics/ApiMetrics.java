package dev.odradek.server.metrics;

import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.stream.Collectors.toMap;

import dev.odradek.protocol.ErrorCode;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The latency histogram and the error counts of one API. Any thread may record and read. */
public final class ApiMetrics {
  private static final long[] BOUNDS_NANOS = {
    100_000,
    500_000,
    1_000_000,
    5_000_000,
    25_000_000,
    100_000_000,
    500_000_000,
    1_000_000_000,
    5_000_000_000L,
    30_000_000_000L,
    Long.MAX_VALUE
  };

  private final LongAdder[] buckets = new LongAdder[BOUNDS_NANOS.length];
  private final LongAdder totalNanos = new LongAdder();
  private final Map<ErrorCode, LongAdder> errors = new ConcurrentHashMap<>();

  ApiMetrics() {
    for (int i = 0; i < buckets.length; i++) {
      buckets[i] = new LongAdder();
    }
  }

  void record(RequestLogEntry logEntry, int count) {
    int bucket = 0;
    while (logEntry.durationNanos() > BOUNDS_NANOS[bucket]) {
      bucket++;
    }
    buckets[bucket].add(count);
    totalNanos.add(count * logEntry.durationNanos());
    if (logEntry.error() != NONE) {
      errors.computeIfAbsent(logEntry.error(), error -> new LongAdder()).add(count);
    }
  }

  public static double[] boundsSeconds() {
    return LongStream.of(BOUNDS_NANOS)
        .mapToDouble(
            nanos -> nanos == Long.MAX_VALUE ? Double.POSITIVE_INFINITY : (double) nanos / 1e9)
        .toArray();
  }

  /**
   * Returns, for each bound, the number of requests that took longer than the bound before it and
   * at most this one. The counts are not cumulative.
   */
  public long[] bucketCounts() {
    return Stream.of(buckets).mapToLong(LongAdder::sum).toArray();
  }

  public long requestCount() {
    return LongStream.of(bucketCounts()).sum();
  }

  public double totalSeconds() {
    return totalNanos.doubleValue() / 1e9;
  }

  public Map<ErrorCode, Long> errors() {
    return errors.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, each -> each.getValue().sum()));
  }
}
