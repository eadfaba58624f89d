package dev.odradek.server.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** One broker's connections, its latest refusals, and its meters. */
public final class RequestMetrics {
  private static final int MAX_CLOSED_CONNECTIONS = 100;
  private static final int MAX_FAILED_REQUESTS = 100;

  /** A request that was answered with an error, and how often its connection has met the same. */
  public record FailedRequest(
      ConnectionStats connectionStats, RequestLogEntry logEntry, long count) {}

  private final boolean isEnabled;
  private final Clock clock;
  private final Map<ApiKey, ApiMetrics> apiMetrics = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();
  private final Set<ConnectionStats> open = ConcurrentHashMap.newKeySet();
  private final Deque<ConnectionStats> closed = new ArrayDeque<>();
  private final Deque<FailedRequest> failedRequests = new ArrayDeque<>();

  /** When it is off, it knows of connections, but of no request. */
  public RequestMetrics(boolean isEnabled, Clock clock) {
    this.isEnabled = isEnabled;
    this.clock = clock;
  }

  public ConnectionStats onConnectionOpened(String listener, InetSocketAddress remoteAddress) {
    var connectionStats =
        new ConnectionStats(this, lastId.incrementAndGet(), listener, remoteAddress);
    open.add(connectionStats);
    return connectionStats;
  }

  boolean isEnabled() {
    return isEnabled;
  }

  long nowNanos() {
    return clock.monotonicNanos();
  }

  /** Turns a time of the monotonic clock into milliseconds since 1970. */
  public long wallMsAt(long nanos) {
    return clock.wallMs() - NANOSECONDS.toMillis(nowNanos() - nanos);
  }

  ApiMetrics apiMetricsOf(ApiKey api) {
    ApiMetrics known = apiMetrics.get(api);
    return known != null ? known : apiMetrics.computeIfAbsent(api, key -> new ApiMetrics());
  }

  synchronized void recordFailure(ConnectionStats connectionStats, RequestLogEntry logEntry) {
    long count = 1;
    for (Iterator<FailedRequest> each = failedRequests.iterator(); each.hasNext() && count == 1; ) {
      FailedRequest earlier = each.next();
      if (earlier.connectionStats.equals(connectionStats)
          && earlier.logEntry.isSameFailureAs(logEntry)) {
        count += earlier.count;
        each.remove();
      }
    }
    addBounded(
        failedRequests, new FailedRequest(connectionStats, logEntry, count), MAX_FAILED_REQUESTS);
  }

  synchronized void onConnectionClosed(ConnectionStats connectionStats, boolean isWorthKeeping) {
    open.remove(connectionStats);
    if (isWorthKeeping) {
      addBounded(closed, connectionStats, MAX_CLOSED_CONNECTIONS);
    }
  }

  private static <T> void addBounded(Deque<T> latest, T item, int limit) {
    latest.addFirst(item);
    if (latest.size() > limit) {
      latest.removeLast();
    }
  }

  /** Only those of the APIs that have been used. */
  public Map<ApiKey, ApiMetrics> apiMetrics() {
    return Collections.unmodifiableMap(apiMetrics);
  }

  public List<ConnectionStats> openConnections() {
    return List.copyOf(open);
  }

  /** The newest comes first. */
  public synchronized List<ConnectionStats> closedConnections() {
    return List.copyOf(closed);
  }

  /** The newest comes first. */
  public synchronized List<FailedRequest> failedRequests() {
    return List.copyOf(failedRequests);
  }
}
