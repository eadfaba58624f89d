package dev.odradek.server.network;

import dev.odradek.metadata.access.Quota;
import dev.odradek.platform.Clock;
import dev.odradek.protocol.message.FetchResponse;
import dev.odradek.protocol.wire.Message;
import dev.odradek.server.access.Quotas;
import org.jspecify.annotations.Nullable;

/**
 * Charges a connection's requests to its client's quotas. The response goes out at once and says
 * how long to wait, and for that long nothing more is read (KIP-219).
 */
final class QuotaBrake {
  private static final double NANOS_IN_PERCENT_OF_SECOND = 1e7;

  private final Quotas quotas;
  private final Clock clock;
  private final Connection connection;
  private Clock.@Nullable Timer timer;
  private long pausedUntilMs;
  private long unchargedNanos;

  QuotaBrake(Connection.Shared shared, Connection connection) {
    quotas = shared.service().quotas();
    clock = shared.clock();
    this.connection = connection;
  }

  boolean isPaused() {
    return timer != null;
  }

  /**
   * Work on the loop lies between this and {@link #stopWatch}. With no quotas, no clock is read.
   */
  long startWatch() {
    return quotas.areAnySet() ? clock.monotonicNanos() : 0;
  }

  void stopWatch(long startNanos) {
    unchargedNanos += startNanos == 0 ? 0 : clock.monotonicNanos() - startNanos;
  }

  void charge(Exchange exchange, Message response) {
    long nanos = unchargedNanos;
    unchargedNanos = 0;
    if (!quotas.areAnySet() || exchange.isFreeOfQuotas()) {
      return;
    }
    int delayMs = charge(Quota.REQUEST_PERCENTAGE, exchange, nanos / NANOS_IN_PERCENT_OF_SECOND);
    if (exchange.isProduce()) {
      delayMs = Math.max(delayMs, charge(Quota.PRODUCER_BYTE_RATE, exchange, exchange.sizeBytes()));
    } else if (response instanceof FetchResponse fetched) {
      delayMs =
          Math.max(delayMs, charge(Quota.CONSUMER_BYTE_RATE, exchange, recordBytesIn(fetched)));
    }
    if (delayMs > 0) {
      response.tellDelay(delayMs);
      pause(delayMs);
    }
  }

  private int charge(Quota quota, Exchange exchange, double amount) {
    return quotas.charge(quota, connection.login().user(), exchange.clientId(), amount);
  }

  private static double recordBytesIn(FetchResponse response) {
    return response.responses().stream()
        .flatMap(topic -> topic.partitions().stream())
        .mapToDouble(partition -> partition.records() == null ? 0 : partition.records().sizeBytes())
        .sum();
  }

  private void pause(int delayMs) {
    long untilMs = clock.monotonicMs() + delayMs;
    if (timer == null || untilMs > pausedUntilMs) {
      stop();
      pausedUntilMs = untilMs;
      timer = clock.schedule(delayMs, () -> connection.execute(() -> resume(untilMs)));
    }
  }

  private void resume(long dueMs) {
    if (dueMs == pausedUntilMs) {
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
