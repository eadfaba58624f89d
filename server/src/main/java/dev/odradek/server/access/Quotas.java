package dev.odradek.server.access;

import static dev.odradek.server.settings.SecurityConfigKeys.QUOTA_WINDOW_NUM;
import static dev.odradek.server.settings.SecurityConfigKeys.QUOTA_WINDOW_SIZE_SECONDS;
import static java.util.Objects.requireNonNullElse;

import dev.odradek.metadata.access.Access;
import dev.odradek.metadata.access.ClientEntity;
import dev.odradek.metadata.access.Quota;
import dev.odradek.metadata.settings.Config;
import dev.odradek.platform.Clock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What clients have used of their quotas. Each quota fills an account at its rate, up to a burst. A
 * request is served first and paid for after, and its sender then waits until the debt is gone.
 */
public final class Quotas {
  /** Fewer where the heap is under about 500 MiB. */
  private static final long MAX_ACCOUNTS =
      Math.min(100_000, Runtime.getRuntime().maxMemory() / 5120);

  private static final int MAX_CLIENT_ID_LENGTH = 255;

  /** A part that is null is no part of the quota, and so shared. */
  private record Holder(Quota quota, @Nullable String user, @Nullable String clientId) {}

  private record Account(double balance, long atMs) {}

  private final Supplier<Access> access;
  private final Clock clock;
  private final double burstSeconds;

  /** The least recently used first. */
  private final Map<Holder, Account> accounts = new LinkedHashMap<>();

  public Quotas(Config settings, Supplier<Access> access, Clock clock) {
    this.access = access;
    this.clock = clock;
    burstSeconds =
        (double) Math.max(1, settings.get(QUOTA_WINDOW_NUM) - 1)
            * settings.get(QUOTA_WINDOW_SIZE_SECONDS);
  }

  public boolean areAnySet() {
    return !access.get().quotas().isEmpty();
  }

  /**
   * Returns how long the client now has to wait. Bytes count as they are, and time in percent of a
   * second.
   */
  public int charge(Quota quota, String user, String clientId, double amount) {
    ClientEntity entity = entityFor(quota, user, clientId);
    double rate = entity == null ? 0 : rateOf(entity, quota);
    if (entity == null || rate == 0) {
      return 0;
    }
    var holder =
        new Holder(
            quota,
            entity.user() == null ? null : user,
            entity.clientId() == null
                ? null
                : clientId.substring(0, Math.min(clientId.length(), MAX_CLIENT_ID_LENGTH)));
    return (int) Math.ceil(Math.max(0, -withdraw(holder, rate, amount)) / rate * 1000);
  }

  /** The most that one fetch may bring: nothing while in debt, and never more than a burst. */
  public int fetchAllowanceBytes(String user, String clientId) {
    ClientEntity entity = areAnySet() ? entityFor(Quota.CONSUMER_BYTE_RATE, user, clientId) : null;
    if (entity == null) {
      return Integer.MAX_VALUE;
    }
    return charge(Quota.CONSUMER_BYTE_RATE, user, clientId, 0) > 0
        ? 0
        : (int) Math.ceil(rateOf(entity, Quota.CONSUMER_BYTE_RATE) * burstSeconds);
  }

  private @Nullable ClientEntity entityFor(Quota quota, String user, String clientId) {
    return ClientEntity.applyingTo(user, clientId).stream()
        .filter(each -> rateOf(each, quota) > 0)
        .findFirst()
        .orElse(null);
  }

  private double rateOf(ClientEntity entity, Quota quota) {
    return access.get().quotas().getOrDefault(entity, Map.of()).getOrDefault(quota, 0.0);
  }

  private synchronized double withdraw(Holder holder, double rate, double amount) {
    long nowMs = clock.monotonicMs();
    double burst = rate * burstSeconds;
    Account last = requireNonNullElse(accounts.remove(holder), new Account(burst, nowMs));
    double balance = Math.min(burst, last.balance + rate * (nowMs - last.atMs) / 1000) - amount;
    if (accounts.size() >= MAX_ACCOUNTS) {
      accounts.remove(accounts.keySet().iterator().next());
    }
    accounts.put(holder, new Account(balance, nowMs));
    return balance;
  }
}
