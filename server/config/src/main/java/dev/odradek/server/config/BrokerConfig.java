package dev.odradek.server.config;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.CORDONED_LOG_DIRS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_ASSIGNORS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_CONSUMER_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_MAX_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.GROUP_MIN_SESSION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.INTER_BROKER_LISTENER_NAME;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIR;
import static dev.odradek.server.config.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.config.BrokerConfigKeys.NODE_ID;
import static dev.odradek.server.config.BrokerConfigKeys.NUM_NETWORK_THREADS;
import static dev.odradek.server.config.SecurityConfigKeys.AUTHORIZER_CLASS_NAME;
import static dev.odradek.server.config.SecurityConfigKeys.SECURITY_INTER_BROKER_PROTOCOL;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.odradek.metadata.config.BrokerConfigLayers;
import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.config.TopicConfig;
import dev.odradek.metadata.config.TopicConfigKeys;
import dev.odradek.metadata.zookeeper.ZkConnectConfig;
import dev.odradek.platform.StartupException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A broker's config, checked as a whole: its values, and the listeners, quorum and topic defaults
 * that follow from them. It is immutable, and {@link DynamicBrokerConfig} replaces it when a value
 * changes. Kafka's counterpart is {@code KafkaConfig}.
 */
public final class BrokerConfig extends Config {
  /** Every key that is checked and shown, by name. */
  public static final Map<String, ConfigKey<?>> KEYS = declare();

  /**
   * The names of the keys that can be changed while the broker runs, without a listener's prefix.
   */
  public static final Set<String> DYNAMIC_NAMES =
      Stream.of(
              BrokerConfigKeys.ALL.stream()
                  .filter(BrokerConfigKeys::isDynamic)
                  .map(ConfigKey::name),
              SecurityConfigKeys.ALL.stream()
                  .filter(SecurityConfigKeys::isDynamic)
                  .map(ConfigKey::name),
              ShareConfigKeys.ALL.stream().filter(ShareConfigKeys::isDynamic).map(ConfigKey::name),
              TopicConfigKeys.ALL.stream()
                  .flatMap(name -> TopicConfigKeys.synonymsOf(name).stream().limit(1))
                  .map(synonym -> synonym.key().name()))
          .flatMap(names -> names)
          .collect(toUnmodifiableSet());

  private final StaticBrokerConfig atStart;
  private final BrokerConfigLayers layers;
  private final TopicConfig topicDefaults;

  private final List<ListenerConfig> listeners;

  private final @Nullable QuorumConfig quorum;

  /** The config at the start, if this one has dynamic values. */
  private final @Nullable BrokerConfig original;

  /** Throws {@link StartupException} for a bad value, or one that asks for what cannot be done. */
  public BrokerConfig(Map<String, String> asWritten) {
    this(StaticBrokerConfig.check(asWritten));
  }

  private BrokerConfig(StaticBrokerConfig checked) {
    super(checked.texts(), BrokerConfig::requireKeyOf);
    atStart = checked;
    layers = checked.layers();
    original = null;
    try {
      topicDefaults = new TopicConfig(layers);
      topicDefaults.checkConsistent();
      listeners = isBroker() ? ListenerConfig.allFrom(this) : List.of();
      quorum = QuorumConfig.from(this);
      UnsupportedConfigs.reject(layers.atStart(), this);
      http();
      ensemble();
      if (isBroker()) {
        checkInterBrokerListener();
      }
      checkLogs();
      checkGroups();
    } catch (ConfigException | StartupException e) {
      throw checked.provided().explain(e);
    }
  }

  private void checkLogs() {
    if (get(BrokerConfigKeys.REPLICA_FETCH_WAIT_MAX_MS)
        > get(BrokerConfigKeys.REPLICA_LAG_TIME_MAX_MS)) {
      throw new ConfigException(
          "replica.fetch.wait.max.ms is above replica.lag.time.max.ms, so idle followers would seem to lag. Lower the one or raise the other.");
    }
    if (topicDefaults.get(TopicConfigKeys.RETENTION_MS) == 0) {
      throw zeroRetention();
    }
    checkCordonedLogDirs();
  }

  /** As in Kafka, only a topic takes 0. Typed to mean "no limit", it would empty every topic. */
  static ConfigException zeroRetention() {
    return new ConfigException(
        "log.retention.ms, log.retention.minutes or log.retention.hours is 0, which would delete every record. It must be at least 1, or -1 for no limit.");
  }

  void checkCordonedLogDirs() {
    if (!get(CORDONED_LOG_DIRS).isEmpty() && !logDirs().containsAll(cordonedLogDirs())) {
      throw new ConfigException(
          "cordoned.log.dirs has a path that is not in log.dirs. Name log directories, or * for all.");
    }
  }

  private void checkInterBrokerListener() {
    if (listeners.stream()
        .noneMatch(each -> each.bound().listener().equals(interBrokerListener()))) {
      throw new StartupException(
          "%s is %s, but listeners has no such listener. Name one that it has."
              .formatted(
                  isSet(INTER_BROKER_LISTENER_NAME)
                      ? INTER_BROKER_LISTENER_NAME.name()
                      : SECURITY_INTER_BROKER_PROTOCOL.name(),
                  quote(interBrokerListener())));
    }
    String protocol = find(SECURITY_INTER_BROKER_PROTOCOL);
    if (protocol != null
        && listeners.stream()
            .anyMatch(
                each ->
                    each.bound().listener().equals(interBrokerListener())
                        && !each.protocol().name().equals(protocol))) {
      throw new StartupException(
          "security.inter.broker.protocol is %s, but the listener %s speaks another. Remove the config."
              .formatted(protocol, interBrokerListener()));
    }
  }

  /** Returns the security protocols of all of this node's listeners. */
  Set<SecurityProtocol> protocols() {
    return Stream.concat(
            listeners.stream().map(ListenerConfig::protocol),
            Stream.ofNullable(quorum).map(QuorumConfig::protocol))
        .collect(toUnmodifiableSet());
  }

  /** Returns the names of all of this node's listeners. */
  Set<String> listenerNames() {
    Set<String> names = new TreeSet<>();
    listeners.forEach(each -> names.add(each.bound().listener()));
    if (quorum != null) {
      names.add(quorum.listener());
    }
    return names;
  }

  boolean hasTls() {
    return protocols().stream().anyMatch(SecurityProtocol::hasTls);
  }

  boolean hasSasl() {
    return protocols().stream().anyMatch(SecurityProtocol::hasSasl);
  }

  boolean isSecured() {
    return hasTls() || hasSasl() || isSet(AUTHORIZER_CLASS_NAME);
  }

  private void checkHeartbeat(ConfigKey<Integer> interval, ConfigKey<Integer> sessionTimeout) {
    if (get(interval) >= get(sessionTimeout)) {
      throw new StartupException(
          "%s is not below %s, so members would time out. Lower the one or raise the other."
              .formatted(interval.name(), sessionTimeout.name()));
    }
  }

  private void checkGroups() {
    checkHeartbeat(ShareConfigKeys.HEARTBEAT_INTERVAL_MS, ShareConfigKeys.SESSION_TIMEOUT_MS);
    checkHeartbeat(StreamsConfigKeys.HEARTBEAT_INTERVAL_MS, StreamsConfigKeys.SESSION_TIMEOUT_MS);
    checkHeartbeat(GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS, GROUP_CONSUMER_SESSION_TIMEOUT_MS);
    if (get(GROUP_MIN_SESSION_TIMEOUT_MS) > get(GROUP_MAX_SESSION_TIMEOUT_MS)) {
      throw new StartupException(
          "group.min.session.timeout.ms is above group.max.session.timeout.ms, so no consumer could join a group. Lower the one or raise the other.");
    }
  }

  private BrokerConfig(BrokerConfig original, BrokerConfigLayers layers) {
    super(declaredAmong(layers.inForce()), BrokerConfig::requireKeyOf);
    this.original = original;
    this.layers = layers;
    atStart = original.atStart;
    quorum = original.quorum;
    topicDefaults = new TopicConfig(layers);
    listeners = ListenerConfig.allFrom(this);
    HttpConfig http = original.http();
    for (String needed :
        http == null
            ? List.of(interBrokerListener())
            : List.of(interBrokerListener(), http.listener())) {
      if (!listenerNames().contains(needed)) {
        throw new ConfigException(
            "listeners lacks %s, which other brokers or the HTTP listener use. Keep that listener."
                .formatted(needed));
      }
    }
  }

  private static Map<String, String> declaredAmong(Map<String, String> texts) {
    texts.keySet().removeIf(name -> keyOf(name) == null);
    return texts;
  }

  /**
   * Returns this config with other dynamic values, or this very object if they are the same.
   *
   * @throws ConfigException if the values give no usable listeners
   */
  public BrokerConfig overriddenBy(Map<String, String> own, Map<String, String> clusterWide) {
    return own.equals(layers.own()) && clusterWide.equals(layers.clusterWide())
        ? this
        : new BrokerConfig(
            requireNonNullElse(original, this),
            new BrokerConfigLayers(own, clusterWide, layers.atStart(), layers.provided()));
  }

  /** Throws {@link ConfigException} for a misspelt name or a bad value. */
  public static void requireValid(String name, String text) {
    ConfigKey<?> configKey = keyOf(name);
    if (configKey == null) {
      ConfigWarnings.rejectMisspelling(name);
    } else if (!(text.isBlank() && configKey.defaultText() == null) && !text.contains("${")) {
      configKey.parse(text);
    }
  }

  static ConfigKey<?> requireKeyOf(String name) {
    return requireNonNull(keyOf(name));
  }

  /**
   * Returns the key that a name sets, with or without a listener's prefix, or null if there is
   * none.
   */
  public static @Nullable ConfigKey<?> keyOf(String name) {
    return name.startsWith(LISTENER_PREFIX)
        ? SecurityConfigKeys.setBy(name).<ConfigKey<?>>map(each -> each.withName(name)).orElse(null)
        : KEYS.get(name);
  }

  private static Map<String, ConfigKey<?>> declare() {
    Map<String, ConfigKey<?>> all = new LinkedHashMap<>();
    BrokerConfigKeys.ALL.forEach(name -> all.put(name.name(), name));
    ShareConfigKeys.ALL.forEach(name -> all.put(name.name(), name));
    StreamsConfigKeys.ALL.forEach(name -> all.put(name.name(), name));
    SecurityConfigKeys.ALL.forEach(name -> all.put(name.name(), name));
    for (ConfigKey<?> topicKey : TopicConfigKeys.ALL) {
      TopicConfigKeys.synonymsOf(topicKey).forEach(each -> all.put(each.key().name(), each.key()));
    }
    return Collections.unmodifiableMap(all);
  }

  /** Returns one line for each config that will not do what its author meant. */
  public List<String> warnings(boolean isAlone) {
    return Stream.concat(
            ConfigWarnings.about(atStart.given(), this, isAlone).stream().map(this::redact),
            atStart.provided().warnings().stream())
        .toList();
  }

  /** Returns a message without the values that config providers gave. */
  public String redact(String message) {
    return atStart.provided().redact(message);
  }

  /** Returns a failure of the start with its message redacted. */
  public StartupException explain(RuntimeException failure) {
    return atStart.provided().explain(failure);
  }

  /** Returns false for a node that is only a controller. */
  public boolean isBroker() {
    return !get(BrokerConfigKeys.PROCESS_ROLES).equals(List.of("controller"));
  }

  /** Returns null if HTTP is off. */
  public @Nullable HttpConfig http() {
    return HttpConfig.from(this);
  }

  /** Returns null unless voters keep the metadata. */
  public @Nullable QuorumConfig quorum() {
    return quorum;
  }

  /** Returns the external ZooKeeper or the voters, or null if the broker runs alone. */
  public @Nullable ZkConnectConfig ensemble() {
    if (quorum != null) {
      return quorum.ensemble();
    }
    String connect = find(BrokerConfigKeys.ZOOKEEPER_CONNECT);
    return connect == null
        ? null
        : ZkConnectConfig.parse(
            connect,
            get(BrokerConfigKeys.ZOOKEEPER_SESSION_TIMEOUT_MS),
            get(BrokerConfigKeys.ZOOKEEPER_CONNECTION_TIMEOUT_MS));
  }

  public String interBrokerListener() {
    if (original != null) {
      return original
          .interBrokerListener(); // A listener that is added does not become the default.
    }
    String named = find(INTER_BROKER_LISTENER_NAME);
    if (named != null) {
      return named.toUpperCase(Locale.ROOT);
    }
    String protocol = find(SECURITY_INTER_BROKER_PROTOCOL);
    return listeners.stream()
        .filter(each -> each.protocol().name().equals(requireNonNullElse(protocol, "PLAINTEXT")))
        // Kafka takes only the listener that is named after its protocol.
        .min(Comparator.comparing(each -> !each.bound().listener().equals(each.protocol().name())))
        .map(each -> each.bound().listener())
        .orElse(requireNonNullElse(protocol, listeners.get(0).bound().listener()));
  }

  /** Returns true if consumers are sent to a replica in their own rack (KIP-392). */
  public boolean hasRackAwareReplicaSelector() {
    return "org.apache.kafka.common.replica.RackAwareReplicaSelector"
        .equals(find(BrokerConfigKeys.REPLICA_SELECTOR_CLASS));
  }

  public int nodeId() {
    return get(NODE_ID);
  }

  /** Returns the log directories, of which there is at least one. */
  public List<Path> logDirs() {
    return dirs(isSet(LOG_DIRS) ? LOG_DIRS : LOG_DIR);
  }

  public List<Path> cordonedLogDirs() {
    List<String> cordoned = get(CORDONED_LOG_DIRS);
    return cordoned.isEmpty()
        ? List.of()
        : cordoned.equals(List.of("*")) ? logDirs() : dirs(CORDONED_LOG_DIRS);
  }

  /** Returns true if all log directories are cordoned. */
  public boolean isCordoned() {
    return !get(CORDONED_LOG_DIRS).isEmpty() && cordonedLogDirs().containsAll(logDirs());
  }

  public int networkThreads() {
    return isSet(NUM_NETWORK_THREADS)
        ? get(NUM_NETWORK_THREADS)
        : Math.min(Runtime.getRuntime().availableProcessors(), 8);
  }

  /**
   * Returns the enabled assignors. If the config names only plug-ins, they are the default ones.
   */
  public List<String> consumerAssignors() {
    List<String> named = get(GROUP_CONSUMER_ASSIGNORS);
    return named.isEmpty() ? requireNonNull(GROUP_CONSUMER_ASSIGNORS.defaultValue()) : named;
  }

  /** Returns the log directories, and a voter's metadata directory if that is elsewhere. */
  public List<Path> allDirs() {
    return quorum == null || !quorum.isVoter() || !isSet(BrokerConfigKeys.METADATA_LOG_DIR)
        ? logDirs()
        : Stream.concat(logDirs().stream(), dirs(BrokerConfigKeys.METADATA_LOG_DIR).stream())
            .distinct()
            .toList();
  }

  List<Path> dirs(ConfigKey<List<String>> source) {
    if (get(source).isEmpty()) {
      throw new StartupException(
          source.name() + " is empty. Name a directory, or leave the config out.");
    }
    try {
      return get(source).stream()
          .map(dir -> Path.of(dir).toAbsolutePath().normalize())
          .distinct()
          .toList();
    } catch (InvalidPathException e) {
      String message =
          "Invalid value %s for %s: %s. Name another directory."
              .formatted(quote(e.getInput()), source.name(), e.getReason());
      throw original == null ? new StartupException(redact(message)) : new ConfigException(message);
    }
  }

  /** Returns the listeners for clients. A broker has at least one. */
  public List<ListenerConfig> listeners() {
    return listeners;
  }

  public TopicConfig topicDefaults() {
    return topicDefaults;
  }

  public BrokerConfigLayers layers() {
    return layers;
  }
}
