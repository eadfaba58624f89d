package dev.odradek.server.settings;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.server.logging.Loggers;
import java.util.Map;

/** The settings in force: those given at start, under those that were set while the cluster ran. */
public final class LiveSettings implements ClusterListener {
  private final Loggers loggers = new Loggers();
  private volatile BrokerSettings current;

  public LiveSettings(BrokerSettings fixed) {
    current = fixed;
  }

  public BrokerSettings current() {
    return current;
  }

  public TopicSettings topicDefaults() {
    return current.topicDefaults();
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    BrokerSettings before = current;
    current =
        before.overriddenBy(
            snapshot.settingsOf(SettingsOwner.broker(before.nodeId())),
            snapshot.settingsOf(SettingsOwner.ALL_BROKERS));
    loggers.setLevels(snapshot.settingsOf(SettingsOwner.loggersOf(before.nodeId())));
  }

  /** Gives the loggers their levels back. */
  public void close() {
    loggers.setLevels(Map.of());
  }
}
