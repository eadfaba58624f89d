package dev.odradek.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Periodic;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.upkeep.Housekeeper;
import dev.odradek.server.settings.BrokerConfigKeys;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.LiveSettings;
import java.io.Closeable;
import java.util.concurrent.Executor;

/** A broker's work that no request starts. It follows the settings in force. */
final class Chores implements ClusterListener, Closeable {
  private final LiveSettings live;
  private final Coordinators coordinators;
  private final Housekeeper housekeeper;
  private final Periodic offsetExpiry;
  private final Periodic transactionalIdExpiry;
  private final Periodic leaderRebalance;

  Chores(
      LiveSettings live,
      ReplicaManager replicas,
      Coordinators coordinators,
      Runnable restorePreferredLeaders,
      Clock clock,
      Executor threads) {
    this.live = live;
    this.coordinators = coordinators;
    housekeeper = new Housekeeper(replicas, this::schedule, clock, threads);
    offsetExpiry = new Periodic(clock, threads, coordinators.groups::expireOffsets);
    transactionalIdExpiry = new Periodic(clock, threads, this::expireTransactionalIds);
    leaderRebalance = new Periodic(clock, threads, restorePreferredLeaders);
  }

  private void expireTransactionalIds() {
    coordinators.transactions.forgetIdsIdleFor(
        live.current().get(BrokerConfigKeys.TRANSACTIONAL_ID_EXPIRATION_MS));
  }

  /** Does the chores of expiry, but for that of groups, on the caller's thread. */
  void expireNow() {
    housekeeper.expireNow();
    expireTransactionalIds();
  }

  private Housekeeper.Schedule schedule() {
    BrokerSettings settings = live.current();
    return new Housekeeper.Schedule(
        settings.get(BrokerConfigKeys.LOG_RETENTION_CHECK_INTERVAL_MS),
        Math.max(1, settings.get(BrokerConfigKeys.LOG_CLEANER_BACKOFF_MS)),
        settings.get(BrokerConfigKeys.LOG_CLEANER_ENABLE)
            ? settings.get(BrokerConfigKeys.LOG_CLEANER_THREADS)
            : 0,
        settings.get(BrokerConfigKeys.PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS),
        settings.get(BrokerConfigKeys.PRODUCER_ID_EXPIRATION_MS));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    housekeeper.reschedule();
    offsetExpiry.every(live.current().get(BrokerConfigKeys.OFFSETS_RETENTION_CHECK_INTERVAL_MS));
    transactionalIdExpiry.every(
        live.current()
            .get(BrokerConfigKeys.TRANSACTION_REMOVE_EXPIRED_TRANSACTION_CLEANUP_INTERVAL_MS));
    if (snapshot.brokers().size() > 1
        && live.current().get(BrokerConfigKeys.AUTO_LEADER_REBALANCE_ENABLE)) {
      leaderRebalance.every(
          SECONDS.toMillis(
              live.current().get(BrokerConfigKeys.LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS)));
    }
  }

  @Override
  public void close() {
    housekeeper.close();
    offsetExpiry.close();
    transactionalIdExpiry.close();
    leaderRebalance.close();
  }
}
