package dev.odradek.server;

import dev.odradek.coordinator.GroupCoordinator;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Periodic;
import dev.odradek.replica.ReplicaManager;
import dev.odradek.replica.upkeep.Housekeeper;
import dev.odradek.server.settings.BrokerSetting;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.LiveSettings;
import java.io.Closeable;
import java.util.concurrent.Executor;

/** A broker's work that no request starts. It follows the settings in force. */
final class Chores implements ClusterListener, Closeable {
  private final LiveSettings live;
  private final Housekeeper housekeeper;
  private final Periodic offsetExpiry;

  Chores(
      LiveSettings live,
      ReplicaManager replicas,
      GroupCoordinator groups,
      Clock clock,
      Executor threads) {
    this.live = live;
    housekeeper = new Housekeeper(replicas, this::schedule, clock, threads);
    offsetExpiry = new Periodic(clock, threads, groups::expireOffsets);
  }

  private Housekeeper.Schedule schedule() {
    BrokerSettings settings = live.current();
    return new Housekeeper.Schedule(
        settings.int64(BrokerSetting.LOG_RETENTION_CHECK_INTERVAL_MS),
        Math.max(1, settings.int64(BrokerSetting.LOG_CLEANER_BACKOFF_MS)),
        settings.flag(BrokerSetting.LOG_CLEANER_ENABLE)
            ? settings.int32(BrokerSetting.LOG_CLEANER_THREADS)
            : 0,
        settings.int64(BrokerSetting.PRODUCER_ID_EXPIRATION_CHECK_INTERVAL_MS),
        settings.int64(BrokerSetting.PRODUCER_ID_EXPIRATION_MS));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    housekeeper.reschedule();
    offsetExpiry.every(live.current().int64(BrokerSetting.OFFSETS_RETENTION_CHECK_INTERVAL_MS));
  }

  @Override
  public void close() {
    housekeeper.close();
    offsetExpiry.close();
  }
}
