package dev.odradek.server.quota;

import static dev.odradek.server.config.SecurityConfigKeys.QUOTA_WINDOW_NUM;
import static dev.odradek.server.config.SecurityConfigKeys.QUOTA_WINDOW_SIZE_SECONDS;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.security.ClientEntity;
import dev.odradek.metadata.security.QuotaType;
import dev.odradek.metadata.security.SecuritySnapshot;
import dev.odradek.platform.Clock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What clients have used of their quotas. Each quota fills an account at its rate, up to a burst. A
 * request is served first and paid for after, and its sender then waits until the debt is gone.
 */
public final class ClientQuotaManager {
  /** Fewer where the heap is under about 500 MiB. */
  private static final long MAX_BUCKETS =
      Math.min(100_000, Runtime.getRuntime().maxMemory() / 5120);

  private static final int MAX_CLIENT_ID_LENGTH = 255;

  /** A part that is null is no part of the quota, and so shared. */
  private record BucketKey(QuotaType quota, @Nullable String user, @Nullable String clientId) {}

  private record TokenBucket(double tokens, long updatedMs) {}

  private final Supplier<SecuritySnapshot> access;
  private final Clock clock;
  private final double burstSeconds;

  /** The least recently used first. */
  private final Map<BucketKey, TokenBucket> buckets = new LinkedHashMap<>();

  public ClientQuotaManager(Config config, Supplier<SecuritySnapshot> access, Clock clock) {
    this.access = access;
    this.clock = clock;
    burstSeconds =
        (double) Math.max(1, config.get(QUOTA_WINDOW_NUM) - 1)
            * config.get(QUOTA_WINDOW_SIZE_SECONDS);
  }

  public boolean hasQuotas() {
    return !access.get().quotas().isEmpty();
  }

  /**
   * Returns how long the client now has to wait. Bytes count as they are, and time in percent of a
   * second.
   */
  public int recordAndGetThrottleTimeMs(
      QuotaType quota, String user, String clientId, double amount) {
    ClientEntity entity = entityFor(quota, user, clientId);
    double rate = entity == null ? 0 : rateOf(entity, quota);
    if (entity == null || rate == 0) {
      return 0;
    }
    var key =
        new BucketKey(
            quota,
            entity.user() == null ? null : user,
            entity.clientId() == null
                ? null
                : clientId.substring(0, Math.min(clientId.length(), MAX_CLIENT_ID_LENGTH)));
    return (int) Math.ceil(Math.max(0, -takeTokens(key, rate, amount)) / rate * 1000);
  }

  /** The most that one fetch may bring: nothing while in debt, and never more than a burst. */
  public int maxFetchBytes(String user, String clientId) {
    ClientEntity entity =
        hasQuotas() ? entityFor(QuotaType.CONSUMER_BYTE_RATE, user, clientId) : null;
    if (entity == null) {
      return Integer.MAX_VALUE;
    }
    return recordAndGetThrottleTimeMs(QuotaType.CONSUMER_BYTE_RATE, user, clientId, 0) > 0
        ? 0
        : (int) Math.ceil(rateOf(entity, QuotaType.CONSUMER_BYTE_RATE) * burstSeconds);
  }

  private @Nullable ClientEntity entityFor(QuotaType quota, String user, String clientId) {
    return ClientEntity.quotaEntitiesFor(user, clientId).stream()
        .filter(each -> rateOf(each, quota) > 0)
        .findFirst()
        .orElse(null);
  }

  private double rateOf(ClientEntity entity, QuotaType quota) {
    return access.get().quotas().getOrDefault(entity, Map.of()).getOrDefault(quota, 0.0);
  }

  private synchronized double takeTokens(BucketKey key, double rate, double amount) {
    long nowMs = clock.monotonicMs();
    double burst = rate * burstSeconds;
    TokenBucket last = requireNonNullElse(buckets.remove(key), new TokenBucket(burst, nowMs));
    double tokens = Math.min(burst, last.tokens + rate * (nowMs - last.updatedMs) / 1000) - amount;
    if (buckets.size() >= MAX_BUCKETS) {
      buckets.remove(buckets.keySet().iterator().next());
    }
    buckets.put(key, new TokenBucket(tokens, nowMs));
    return tokens;
  }
}
