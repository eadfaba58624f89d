package dev.odradek.server.network;

import dev.odradek.metadata.security.QuotaType;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.quota.ClientQuotaManager;
import org.jspecify.annotations.Nullable;

/**
 * Charges a connection's requests to its client's quotas. The response goes out at once and says
 * how long to wait, and for that long nothing more is read (KIP-219).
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
   * Work on the loop lies between this and {@link #stopTiming}. With no quotas, no clock is read.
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
