package dev.odradek.server.api.config;

import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_HOST_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_PORT;
import static dev.odradek.server.config.BrokerConfigKeys.HOST_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIR;
import static dev.odradek.server.config.BrokerConfigKeys.NUM_NETWORK_THREADS;
import static dev.odradek.server.config.BrokerConfigKeys.PORT;
import static dev.odradek.server.config.SecurityConfigKeys.SASL_ENABLED_MECHANISMS;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.cluster.PartitionRegistration;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.ConfigOrigin;
import dev.odradek.metadata.config.ConfigSynonym;
import dev.odradek.metadata.config.ConfigType;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.server.api.config.ConfigurableResource.ConfigEntry;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.config.DynamicConfigRules;
import dev.odradek.server.config.KafkaConfigs;
import dev.odradek.server.config.SecurityConfigKeys;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What DescribeConfigs shows of a broker: all of Kafka's configs, Odradek's own, and any others
 * that are set.
 */
record BrokerConfigEntries(BrokerConfig config, ClusterSnapshot cluster) {
  private static final int INTERNAL_REPLICATION_FACTOR = 3;

  Stream<ConfigEntry> clusterWide() {
    return config.layers().clusterWide().entrySet().stream()
        .map(
            each ->
                new ConfigEntry(
                    shownKey(each.getKey()),
                    each.getValue(),
                    List.of(
                        new ConfigOrigin(
                            each.getKey(), each.getValue(), ConfigOrigin.Source.DYNAMIC_DEFAULT)),
                    DynamicConfigRules.isReadOnly(each.getKey())));
  }

  Stream<ConfigEntry> ofBroker() {
    Map<String, List<ConfigKey<?>>> families = new HashMap<>();
    for (ConfigKey<?> topicKey : TopicConfigKeys.ALL) {
      List<ConfigKey<?>> family =
          TopicConfigKeys.synonymsOf(topicKey).stream()
              .<ConfigKey<?>>map(ConfigSynonym::key)
              .toList();
      family.forEach(key -> families.put(key.name(), family));
    }
    return Stream.concat(
            KafkaConfigs.listedBrokerNames(), config.layers().inForce().keySet().stream())
        .distinct()
        .map(name -> entry(name, families.get(name)));
  }

  /** The family is the keys that set the same default for topics, or null if the name sets none. */
  private ConfigEntry entry(String name, @Nullable List<ConfigKey<?>> family) {
    ConfigKey<?> key = shownKey(name);
    String base = SecurityConfigKeys.withoutPrefix(name);
    List<ConfigKey<?>> synonymKeys =
        family != null ? family : base.equals(name) ? List.of(key) : List.of(key, shownKey(base));
    BrokerConfigLayers layers = config.layers();
    return new ConfigEntry(
            key,
            valueOf(key),
            layers.synonyms(name, synonymKeys),
            DynamicConfigRules.isReadOnly(name))
        .hiddenIf(layers.isProvided(name) || isDerivedFromProvided(name));
  }

  private boolean isDerivedFromProvided(String name) {
    List<ConfigKey<?>> sources =
        switch (name) {
          case "log.dirs" -> List.of(LOG_DIR);
          case "listeners" -> List.of(HOST_NAME, PORT);
          case "advertised.listeners" ->
              List.of(LISTENERS, HOST_NAME, PORT, ADVERTISED_HOST_NAME, ADVERTISED_PORT);
          default -> List.of();
        };
    return sources.stream().anyMatch(source -> config.layers().isProvided(source.name()));
  }

  /** Returns the key with Kafka's type, and with the default that applies on this broker. */
  private ConfigKey<?> shownKey(String name) {
    ConfigKey<?> key = KafkaConfigs.brokerKey(name);
    ConfigKey<?> kafkas = KafkaConfigs.kafkasBrokerKey(SecurityConfigKeys.withoutPrefix(name));
    ConfigType<?> type =
        kafkas == null || kafkas.type().id() == key.type().id() ? key.type() : kafkas.type();
    String defaultText = workedOutDefault(name);
    if (SecurityConfigKeys.listenerOf(name) != null
        || (kafkas == null && BrokerConfig.DYNAMIC_NAMES.contains(name))) {
      defaultText = null; // Kafka declares no default for a prefixed name or a throttle.
    } else if (defaultText == null) {
      defaultText =
          key.defaultText() == null && kafkas != null && "".equals(kafkas.defaultText())
              ? ""
              : key.defaultText();
    }
    return new ConfigKey<>(name, type, defaultText, key.documentation());
  }

  private @Nullable String valueOf(ConfigKey<?> key) {
    String given = config.layers().given(key.name());
    if (key.name().equals(NUM_NETWORK_THREADS.name())) {
      return String.valueOf(config.networkThreads());
    }
    if (given == null || given.isBlank()) {
      return given == null || key.name().equals(ADVERTISED_LISTENERS.name())
          ? key.defaultText()
          : "";
    }
    try {
      return key.normalize(given);
    } catch (ConfigException e) {
      return given; // A value that has no effect is not checked at the start.
    }
  }

  /**
   * Returns a default that depends on the machine, the cluster or other configs, or null for any
   * other name.
   */
  private @Nullable String workedOutDefault(String name) {
    return switch (name) {
      case "num.network.threads" -> String.valueOf(config.networkThreads());
      case "cluster.id" -> cluster.clusterId();
      case "log.dirs" -> config.logDirs().stream().map(Path::toString).collect(joining(","));
      case "advertised.listeners" -> advertisedListeners();
      case "inter.broker.listener.name" -> config.interBrokerListener();
      case "security.inter.broker.protocol" ->
          config.listeners().stream()
              .filter(each -> each.bound().listener().equals(config.interBrokerListener()))
              .map(each -> each.protocol().name())
              .collect(joining());
      case "sasl.enabled.mechanisms", "controller.listener.names" -> "";
      case "sasl.mechanism.inter.broker.protocol" -> firstMechanismOf(config.interBrokerListener());
      case "sasl.mechanism.controller.protocol" ->
          config.quorum() == null ? "" : firstMechanismOf(config.quorum().listener());
      case "process.roles" ->
          config.quorum() != null && config.quorum().isVoter() ? "broker,controller" : "broker";
      case "controller.quorum.shared" -> String.valueOf(config.quorum() != null);
      case "zookeeper.connection.timeout.ms" ->
          config.quorum() == null
              ? null
              : String.valueOf(config.quorum().ensemble().connectTimeoutMs());
      case "offsets.topic.replication.factor" ->
          String.valueOf(replicationFactorOf(Topic.CONSUMER_OFFSETS));
      case "transaction.state.log.replication.factor" ->
          String.valueOf(replicationFactorOf(Topic.TRANSACTION_STATE));
      case "transaction.state.log.min.isr" -> String.valueOf(minIsrOf(Topic.TRANSACTION_STATE));
      case "share.coordinator.state.topic.replication.factor" ->
          String.valueOf(replicationFactorOf(Topic.SHARE_GROUP_STATE));
      case "share.coordinator.state.topic.min.isr" ->
          String.valueOf(minIsrOf(Topic.SHARE_GROUP_STATE));
      default -> null;
    };
  }

  private String advertisedListeners() {
    return Stream.ofNullable(cluster.brokers().get(config.nodeId()))
        .flatMap(broker -> broker.endpoints().stream())
        .map(Endpoint::toString)
        .collect(joining(","));
  }

  private String firstMechanismOf(String listener) {
    return config.forListener(listener).get(SASL_ENABLED_MECHANISMS).stream()
        .findFirst()
        .orElse("");
  }

  private int replicationFactorOf(String internalTopic) {
    PartitionRegistration first = cluster.partition(internalTopic, 0);
    return first != null
        ? first.replicas().size()
        : Math.max(1, Math.min(cluster.brokers().size(), INTERNAL_REPLICATION_FACTOR));
  }

  private int minIsrOf(String internalTopic) {
    Topic topic = cluster.topic(internalTopic);
    int minIsr =
        config
            .topicDefaults()
            .overriddenBy(topic == null ? Map.of() : topic.configs())
            .get(TopicConfigKeys.MIN_INSYNC_REPLICAS);
    return topic == null && replicationFactorOf(internalTopic) == INTERNAL_REPLICATION_FACTOR
        ? Math.max(2, minIsr)
        : minIsr;
  }
}
