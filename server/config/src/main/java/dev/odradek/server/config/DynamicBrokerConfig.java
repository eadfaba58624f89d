package dev.odradek.server.config;

import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.ConfigResource;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.server.logging.Loggers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the config in force: the values from the start, overridden by those that are stored in the
 * metadata.
 */
public final class DynamicBrokerConfig implements ClusterListener {
  private static final Logger LOG = LoggerFactory.getLogger(DynamicBrokerConfig.class);

  private final Set<String> reported = new HashSet<>();
  private final Loggers loggers = new Loggers();
  private volatile BrokerConfig current;

  public DynamicBrokerConfig(BrokerConfig atStart) {
    current = atStart;
  }

  public BrokerConfig current() {
    return current;
  }

  public TopicConfig topicDefaults() {
    return current.topicDefaults();
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    BrokerConfig before = current;
    current =
        before.overriddenBy(
            usable(snapshot.configOf(ConfigResource.broker(before.nodeId()))),
            usable(snapshot.configOf(ConfigResource.DEFAULT_BROKER)));
    loggers.setLevels(snapshot.configOf(ConfigResource.loggersOf(before.nodeId())));
  }

  /**
   * Drops stored values that are not valid. Old tools write to ZooKeeper without a broker's checks.
   */
  private Map<String, String> usable(Map<String, String> stored) {
    Map<String, String> usable = new HashMap<>();
    stored.forEach(
        (name, text) -> {
          try {
            BrokerConfig.dynamicKeyOf(name).parse(text);
            usable.put(name, text);
          } catch (ConfigException e) {
            if (reported.add(name + "=" + text)) {
              LOG.warn("A stored broker config is ignored. {}", e.getMessage());
            }
          }
        });
    return usable;
  }

  /** Gives the loggers their original levels back. */
  public void close() {
    loggers.setLevels(Map.of());
  }
}
