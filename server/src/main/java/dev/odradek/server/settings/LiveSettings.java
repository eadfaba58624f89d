package dev.odradek.server.settings;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.SettingsOwner;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.settings.TopicSettings;
import dev.odradek.server.logging.Loggers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings in force: those given at start, under those that were set while the cluster ran. */
public final class LiveSettings implements ClusterListener {
  private static final Logger LOG = LoggerFactory.getLogger(LiveSettings.class);

  private final Set<String> reported = new HashSet<>();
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
            usable(snapshot.settingsOf(SettingsOwner.broker(before.nodeId()))),
            usable(snapshot.settingsOf(SettingsOwner.ALL_BROKERS)));
    loggers.setLevels(snapshot.settingsOf(SettingsOwner.loggersOf(before.nodeId())));
  }

  /** Old tools write to ZooKeeper without asking a broker. */
  private Map<String, String> usable(Map<String, String> stored) {
    Map<String, String> usable = new HashMap<>();
    stored.forEach(
        (name, text) -> {
          try {
            BrokerSettings.dynamic(name).parse(text);
            usable.put(name, text);
          } catch (InvalidSettingException e) {
            if (reported.add(name + "=" + text)) {
              LOG.warn("A stored broker setting is ignored. {}", e.getMessage());
            }
          }
        });
    return usable;
  }

  /** Gives the loggers their levels back. */
  public void close() {
    loggers.setLevels(Map.of());
  }
}
