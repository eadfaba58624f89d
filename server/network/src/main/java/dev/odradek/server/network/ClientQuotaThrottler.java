package dev.odradek.server.network;

import static dev.odradek.metadata.security.QuotaType.CONSUMER_BYTE_RATE;
import static dev.odradek.metadata.security.QuotaType.PRODUCER_BYTE_RATE;
import static dev.odradek.metadata.security.QuotaType.REQUEST_PERCENTAGE;

import dev.odradek.metadata.security.QuotaType;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.message.ShareFetchResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.quota.ClientQuotaManager;
import dev.odradek.server.request.Request;
import dev.odradek.server.request.RequestContext;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Enforces client quotas on one connection: records what each request has used, and throttles the
 * connection when its client is over a quota. {@link ClientQuotaManager} finds the quota and
 * computes the throttle time.
 *
 * <p>A request is never rejected for these quotas. It is served, and its usage is recorded just
 * before its response is written:
 *
 * <ul>
 *   <li>{@code request_percentage}: the time spent on the event loop in decoding, in the handler,
 *       and in writing the previous response. TLS and work on other threads are not counted.
 *   <li>{@code producer_byte_rate}: the size of a Produce request.
 *   <li>{@code consumer_byte_rate}: the size of the records in a Fetch or ShareFetch response.
 * </ul>
 *
 * <p>Throttling follows KIP-219. The response is sent at once with the longest of the throttle
 * times in its {@code throttle_time_ms}, and the connection starts no further request for that
 * long. If the response were delayed instead, the client could time out and retry, which adds load.
 * A client that ignores the field is still slowed, because its requests stay unread.
 *
 * <p>Requests before authentication are exempt, and so are those that their handler has {@linkplain
 * RequestContext#exemptFromQuotas exempted}, such as a follower's fetches.
 */
final class ClientQuotaThrottler {
  private static final double NANOS_IN_PERCENT_OF_SECOND = 1e7;

  private final ClientQuotaManager quotaManager;
  private final Clock clock;
  private final Executor eventLoop;
  private final Runnable onThrottleEnd;
  private Clock.@Nullable Timer timer;
  private long throttledUntilMs;
  private long unrecordedNanos;

  /**
   * Creates the throttler of one connection.
   *
   * @param onThrottleEnd runs on {@code eventLoop} when the connection may start requests again
   */
  ClientQuotaThrottler(
      ClientQuotaManager quotaManager, Clock clock, Executor eventLoop, Runnable onThrottleEnd) {
    this.quotaManager = quotaManager;
    this.clock = clock;
    this.eventLoop = eventLoop;
    this.onThrottleEnd = onThrottleEnd;
  }

  boolean isThrottled() {
    return timer != null;
  }

  /**
   * Returns the start time to pass to {@link #stopTiming} after some work on the event loop. If no
   * quota is configured, it returns 0 and saves the cost of reading the clock.
   */
  long startTiming() {
    return quotaManager.hasQuotas() ? clock.monotonicNanos() : 0;
  }

  void stopTiming(long startNanos) {
    unrecordedNanos += startNanos == 0 ? 0 : clock.monotonicNanos() - startNanos;
  }

  /** Forgets the time that has been measured, because the request is exempt from quotas. */
  void discardUsage() {
    unrecordedNanos = 0;
  }

  /**
   * Records what a request has used. If that puts the client over a quota, this sets the response's
   * throttle time and throttles the connection.
   *
   * @param minThrottleTimeMs what the handler has found for {@code controller_mutation_rate}
   */
  void recordUsage(
      String user, Request request, int requestBytes, Message response, int minThrottleTimeMs) {
    long nanos = unrecordedNanos;
    unrecordedNanos = 0;
    if (!quotaManager.hasQuotas() && minThrottleTimeMs == 0) {
      return;
    }
    int requestThrottleMs =
        record(REQUEST_PERCENTAGE, user, request, nanos / NANOS_IN_PERCENT_OF_SECOND);
    int bandwidthThrottleMs = 0;
    if (request.isProduce()) {
      bandwidthThrottleMs = record(PRODUCER_BYTE_RATE, user, request, requestBytes);
    } else if (response instanceof FetchResponse fetched) {
      bandwidthThrottleMs = record(CONSUMER_BYTE_RATE, user, request, recordBytesIn(fetched));
    } else if (request.key() == ApiKey.SHARE_FETCH) {
      bandwidthThrottleMs =
          record(CONSUMER_BYTE_RATE, user, request, recordBytesIn((ShareFetchResponse) response));
    }
    int throttleTimeMs =
        Math.max(minThrottleTimeMs, Math.max(requestThrottleMs, bandwidthThrottleMs));
    if (throttleTimeMs > 0) {
      response.setThrottleTimeMs(throttleTimeMs);
      throttle(throttleTimeMs);
    }
  }

  private int record(QuotaType quotaType, String user, Request request, double amount) {
    return quotaManager.recordAndGetThrottleTimeMs(quotaType, user, request.clientId(), amount);
  }

  private static double recordBytesIn(FetchResponse response) {
    return response.responses().stream()
        .flatMap(topic -> topic.partitions().stream())
        .mapToDouble(partition -> partition.records() == null ? 0 : partition.records().sizeBytes())
        .sum();
  }

  private static double recordBytesIn(ShareFetchResponse response) {
    return response.responses().stream()
        .flatMap(topic -> topic.partitions().stream())
        .mapToDouble(partition -> partition.records() == null ? 0 : partition.records().sizeBytes())
        .sum();
  }

  private void throttle(int throttleTimeMs) {
    long untilMs = clock.monotonicMs() + throttleTimeMs;
    if (timer == null || untilMs > throttledUntilMs) {
      stop();
      throttledUntilMs = untilMs;
      timer = clock.schedule(throttleTimeMs, () -> eventLoop.execute(() -> endThrottle(untilMs)));
    }
  }

  /** Ends the throttle, unless a longer one has replaced it since its timer fired. */
  private void endThrottle(long dueMs) {
    if (dueMs == throttledUntilMs) {
      timer = null;
      onThrottleEnd.run();
    }
  }

  void stop() {
    if (timer != null) {
      timer.cancel();
    }
  }
}
