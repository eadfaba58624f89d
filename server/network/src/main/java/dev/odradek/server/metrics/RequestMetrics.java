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

/**
 * A broker's request metrics, its open and recently closed connections, and its latest failed
 * requests. The metrics endpoint and the console read them.
 */
public final class RequestMetrics {
  private static final int MAX_CLOSED_CONNECTIONS = 100;
  private static final int MAX_FAILED_REQUESTS = 100;

  /**
   * A request whose response had an error.
   *
   * @param count how often its connection has had the same error for the same API, topic and group
   */
  public record FailedRequest(
      ConnectionStats connectionStats, RequestLogEntry logEntry, long count) {}

  private final boolean isEnabled;
  private final Clock clock;
  private final Map<ApiKey, ApiMetrics> apiMetrics = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();
  private final Set<ConnectionStats> open = ConcurrentHashMap.newKeySet();
  private final Deque<ConnectionStats> closed = new ArrayDeque<>();
  private final Deque<FailedRequest> failedRequests = new ArrayDeque<>();

  /**
   * Creates the metrics. If they are disabled, connections are still tracked, but requests are not.
   */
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

  /** Converts a time of the monotonic clock to milliseconds since the epoch. */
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

  /** Returns the metrics of the APIs that have had at least one request. */
  public Map<ApiKey, ApiMetrics> apiMetrics() {
    return Collections.unmodifiableMap(apiMetrics);
  }

  public List<ConnectionStats> openConnections() {
    return List.copyOf(open);
  }

  /** Returns a copy, with the newest first. */
  public synchronized List<ConnectionStats> closedConnections() {
    return List.copyOf(closed);
  }

  /** Returns a copy, with the newest first. */
  public synchronized List<FailedRequest> failedRequests() {
    return List.copyOf(failedRequests);
  }
}
