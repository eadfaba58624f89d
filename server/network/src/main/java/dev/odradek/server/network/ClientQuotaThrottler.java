package dev.odradek.server.network;

import dev.odradek.metadata.security.QuotaType;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.quota.ClientQuotaManager;
import org.jspecify.annotations.Nullable;

/**
 * Enforces client quotas on one connection: records what each request has used, and throttles the
 * connection when its client is over a quota. {@link ClientQuotaManager} finds the quota and
 * computes the throttle time.
 *
 * <p>A request is never rejected for a quota. It is served, and its usage is recorded just before
 * its response is written:
 *
 * <ul>
 *   <li>{@code request_percentage}: the time spent on the event loop in decoding, in the handler,
 *       and in writing the previous response. TLS and work on other threads are not counted.
 *   <li>{@code producer_byte_rate}: the size of a Produce request.
 *   <li>{@code consumer_byte_rate}: the size of the records in a Fetch response.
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
  private final Connection connection;
  private Clock.@Nullable Timer timer;
  private long throttledUntilMs;
  private long unrecordedNanos;

  ClientQuotaThrottler(Connection.Shared shared, Connection connection) {
    quotaManager = shared.services().quotaManager();
    clock = shared.clock();
    this.connection = connection;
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

  void recordUsage(InFlightRequest inFlightRequest, Message response) {
    long nanos = unrecordedNanos;
    unrecordedNanos = 0;
    if (!quotaManager.hasQuotas() || inFlightRequest.isExemptFromQuotas()) {
      return;
    }
    int throttleTimeMs =
        recordUsage(
            QuotaType.REQUEST_PERCENTAGE, inFlightRequest, nanos / NANOS_IN_PERCENT_OF_SECOND);
    if (inFlightRequest.isProduce()) {
      throttleTimeMs =
          Math.max(
              throttleTimeMs,
              recordUsage(
                  QuotaType.PRODUCER_BYTE_RATE, inFlightRequest, inFlightRequest.sizeBytes()));
    } else if (response instanceof FetchResponse fetched) {
      throttleTimeMs =
          Math.max(
              throttleTimeMs,
              recordUsage(QuotaType.CONSUMER_BYTE_RATE, inFlightRequest, recordBytesIn(fetched)));
    }
    if (throttleTimeMs > 0) {
      response.setThrottleTimeMs(throttleTimeMs);
      throttle(throttleTimeMs);
    }
  }

  private int recordUsage(QuotaType quota, InFlightRequest inFlightRequest, double amount) {
    return quotaManager.recordAndGetThrottleTimeMs(
        quota, connection.authenticator().principalName(), inFlightRequest.clientId(), amount);
  }

  private static double recordBytesIn(FetchResponse response) {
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
      timer = clock.schedule(throttleTimeMs, () -> connection.execute(() -> endThrottle(untilMs)));
    }
  }

  /** Ends the throttle, unless a longer one has replaced it since its timer fired. */
  private void endThrottle(long dueMs) {
    if (dueMs == throttledUntilMs) {
      timer = null;
      connection.advanceSoon();
    }
  }

  void stop() {
    if (timer != null) {
      timer.cancel();
    }
  }
}
