package dev.odradek.server.config;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_LISTENER_NAMES;
import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_QUORUM_BOOTSTRAP_SERVERS;
import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_QUORUM_SHARED;
import static dev.odradek.server.config.BrokerConfigKeys.CONTROLLER_QUORUM_VOTERS;
import static dev.odradek.server.config.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.config.BrokerConfigKeys.METADATA_LOG_DIR;
import static dev.odradek.server.config.BrokerConfigKeys.PROCESS_ROLES;
import static dev.odradek.server.config.BrokerConfigKeys.ZOOKEEPER_CONNECT;
import static dev.odradek.server.config.BrokerConfigKeys.ZOOKEEPER_CONNECTION_TIMEOUT_MS;
import static dev.odradek.server.config.BrokerConfigKeys.ZOOKEEPER_SESSION_TIMEOUT_MS;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.config.ConfigException;
import dev.odradek.metadata.config.ConfigKey;
import dev.odradek.metadata.zookeeper.EmbeddedZooKeeperServer;
import dev.odradek.metadata.zookeeper.QuorumAuthConfig;
import dev.odradek.metadata.zookeeper.ZkConnectConfig;
import dev.odradek.metadata.zookeeper.ZkSecurityConfig;
import dev.odradek.platform.StartupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The quorum of voters that Kafka's KRaft config keys describe. Each voter runs an embedded
 * ZooKeeper server.
 *
 * @param key the name of the config key that lists the voters
 * @param voters in the same order on every node
 * @param ids the voters' node ids in that order, or empty if the key gives none
 */
public record QuorumConfig(
    BrokerConfig config, String key, List<Endpoint> voters, List<Integer> ids) {
  private static final Pattern VOTER =
      Pattern.compile("(?:(\\d{1,9})\\s*@\\s*)?(?:[\\w-]+://)?([^@]*)");
  private static final int HIGHEST_PORT =
      0xffff - Collections.max(EmbeddedZooKeeperServer.Config.QUORUM_PORT_OFFSETS);
  private static final int MAX_VOTERS = 15;

  /** Voters start at different times, so the first has to wait long enough for the last. */
  private static final int DEFAULT_CONNECTION_TIMEOUT_MS = 120_000;

  private static ConfigKey<List<String>> votersKey(BrokerConfig config) {
    return config.get(CONTROLLER_QUORUM_VOTERS).isEmpty()
        ? CONTROLLER_QUORUM_BOOTSTRAP_SERVERS
        : CONTROLLER_QUORUM_VOTERS;
  }

  /**
   * Returns true if the config names one voter, and leaves open whether other brokers will join it.
   */
  public static boolean isUndecided(BrokerConfig config) {
    return config.get(votersKey(config)).size() == 1
        && config.isBroker()
        && !config.isSet(ZOOKEEPER_CONNECT)
        && !config.isSet(CONTROLLER_QUORUM_SHARED);
  }

  /**
   * Throws if this node is a controller and the only voter is another machine. Otherwise both would
   * start clusters of their own.
   */
  public static void requireSoleVoterIsSelf(BrokerConfig config) {
    List<String> entries = config.get(votersKey(config));
    Matcher form =
        VOTER.matcher(
            entries.size() == 1 && config.get(PROCESS_ROLES).contains("controller")
                ? entries.get(0)
                : "@");
    Endpoint voter =
        form.matches() && !String.valueOf(config.nodeId()).equals(form.group(1))
            ? endpoint(form.group(2))
            : null;
    if (voter != null && !isThisMachine(voter).orElse(form.group(1) == null)) {
      throw notAmongVoters(config);
    }
  }

  private static StartupException notAmongVoters(BrokerConfig config) {
    return new StartupException(
        "process.roles makes node %d a controller, but it is not in %s. Name all controllers there, on every node, or check node.id."
            .formatted(config.nodeId(), votersKey(config).name()));
  }

  /** Returns null if the node uses an external ZooKeeper, or runs alone. */
  static @Nullable QuorumConfig from(BrokerConfig config) {
    ConfigKey<List<String>> source = votersKey(config);
    List<String> entries = config.get(source);
    boolean isShared =
        config.isSet(CONTROLLER_QUORUM_SHARED)
            ? config.get(CONTROLLER_QUORUM_SHARED)
            : entries.size() == 1 && config.get(PROCESS_ROLES).equals(List.of("broker"));
    if (!isShared && entries.size() < 2 && config.isBroker()) {
      return null;
    }
    if (config.isSet(ZOOKEEPER_CONNECT)) {
      if (entries.size() < 2 && config.isBroker()) {
        return null;
      }
      throw new ConfigException(
          "zookeeper.connect names a ZooKeeper, but process.roles or %s asks for a quorum of voters. Remove one or the other."
              .formatted(source.name()));
    }
    if (entries.isEmpty() || entries.size() > MAX_VOTERS) {
      throw new ConfigException(
          "A cluster without ZooKeeper needs from 1 to %d voters. Name them in controller.quorum.voters, as in 1@one:9093,2@two:9093,3@three:9093."
              .formatted(MAX_VOTERS));
    }
    return parse(config, source, entries);
  }

  private static QuorumConfig parse(
      BrokerConfig config, ConfigKey<List<String>> source, List<String> entries) {
    boolean hasIds = source.equals(CONTROLLER_QUORUM_VOTERS);
    SortedMap<Integer, Endpoint> byId = new TreeMap<>();
    for (String entry : entries.stream().sorted(String.CASE_INSENSITIVE_ORDER).toList()) {
      Matcher form = VOTER.matcher(entry);
      Endpoint voter =
          form.matches() && hasIds == (form.group(1) != null) ? endpoint(form.group(2)) : null;
      if (voter == null
          || byId.containsValue(voter)
          || byId.put(hasIds ? Integer.parseInt(form.group(1)) : byId.size(), voter) != null) {
        throw new ConfigException(
            "Invalid value %s in %s: it must be %shost:port, named once, with a port from 1 to %d."
                .formatted(quote(entry), source.name(), hasIds ? "id@" : "", HIGHEST_PORT));
      }
    }
    return new QuorumConfig(
        config,
        source.name(),
        List.copyOf(byId.values()),
        hasIds ? List.copyOf(byId.keySet()) : List.of());
  }

  private static @Nullable Endpoint endpoint(String address) {
    try {
      Endpoint voter = Endpoint.parse("VOTER://" + address);
      return voter.port() == 0 || voter.port() > HIGHEST_PORT
          ? null
          : voter.isWildcard() ? new Endpoint(voter.listener(), "localhost", voter.port()) : voter;
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  public ZkConnectConfig ensemble() {
    return new ZkConnectConfig(
        key,
        voters.stream().map(Endpoint::address).collect(joining(",")),
        "",
        config.get(ZOOKEEPER_SESSION_TIMEOUT_MS),
        config.isSet(ZOOKEEPER_CONNECTION_TIMEOUT_MS)
            ? config.get(ZOOKEEPER_CONNECTION_TIMEOUT_MS)
            : DEFAULT_CONNECTION_TIMEOUT_MS,
        ZkSecurityConfig.OPEN);
  }

  public String listener() {
    return config.get(CONTROLLER_LISTENER_NAMES).stream()
        .findFirst()
        .orElse("CONTROLLER")
        .toUpperCase(Locale.ROOT);
  }

  public SecurityProtocol protocol() {
    return protocolOf(listener());
  }

  /** Returns a listener's protocol. The listener need not be one of this node's. */
  public SecurityProtocol protocolOf(String listener) {
    boolean isNamedForOne =
        Stream.of(SecurityProtocol.values()).anyMatch(each -> each.name().equals(listener));
    return isNamedForOne || ListenerConfig.protocolMap(config).containsKey(listener)
        ? ListenerConfig.protocolOf(listener, config)
        : SecurityProtocol.PLAINTEXT;
  }

  /**
   * Returns the name of the inter-broker listener. A node that is only a controller knows it only
   * if its own config names it.
   */
  public String interBrokerListener() {
    if (config.isBroker()) {
      return config.interBrokerListener();
    }
    return Stream.of(
            config.find(BrokerConfigKeys.INTER_BROKER_LISTENER_NAME),
            config.find(SecurityConfigKeys.SECURITY_INTER_BROKER_PROTOCOL))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("PLAINTEXT")
        .toUpperCase(Locale.ROOT);
  }

  public boolean isVoter() {
    List<String> roles = config.get(PROCESS_ROLES);
    return roles.isEmpty() ? ids.contains(config.nodeId()) : roles.contains("controller");
  }

  /** Returns this voter's position and addresses in the quorum. The call may wait for DNS. */
  public EmbeddedZooKeeperServer.Config place(Map<String, String> tls, QuorumAuthConfig login) {
    int index =
        voters.size() == 1 ? 0 : ids.isEmpty() ? indexByAddress() : ids.indexOf(config.nodeId());
    if (index < 0) {
      throw notAmongVoters(config);
    }
    Endpoint self = voters.get(index);
    Endpoint bound = ownEndpoint(LISTENERS).orElse(self);
    for (ListenerConfig other : config.listeners()) {
      if (EmbeddedZooKeeperServer.Config.QUORUM_PORT_OFFSETS.contains(
          other.bound().port() - self.port())) {
        throw new StartupException(
            "%s in listeners has a port that the voter needs, as it lies 1000 or 2000 above %d. Move one of them."
                .formatted(other.bound(), self.port()));
      }
    }
    return new EmbeddedZooKeeperServer.Config(voters, index, bound, tls, login);
  }

  private Optional<Endpoint> ownEndpoint(ConfigKey<List<String>> configKey) {
    return Optional.ofNullable(ListenerConfig.parseByName(config, configKey).get(listener()));
  }

  private int indexByAddress() {
    Optional<Endpoint> advertised =
        ownEndpoint(ADVERTISED_LISTENERS).or(() -> ownEndpoint(LISTENERS));
    String host =
        advertised
            .filter(each -> !each.isWildcard())
            .map(Endpoint::host)
            .orElseGet(ListenerConfig::hostName);
    List<Endpoint> candidates =
        voters.stream()
            .filter(voter -> advertised.isEmpty() || voter.port() == advertised.get().port())
            .toList();
    return candidates.stream()
        .filter(voter -> voter.host().equalsIgnoreCase(host))
        .findFirst()
        .or(
            () ->
                candidates.stream().filter(voter -> isThisMachine(voter).orElse(false)).findFirst())
        .map(voters::indexOf)
        .orElse(-1);
  }

  /**
   * Returns whether the voter's host is this machine, or nothing if its name does not resolve, as
   * with a container that has not started.
   */
  private static Optional<Boolean> isThisMachine(Endpoint voter) {
    try {
      InetAddress address = InetAddress.getByName(voter.host());
      return Optional.of(
          address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Returns the directory where a voter keeps its copy of the metadata. */
  public static Path dir(BrokerConfig config) {
    return (config.isSet(METADATA_LOG_DIR) ? config.dirs(METADATA_LOG_DIR) : config.logDirs())
        .get(0)
        .resolve("quorum");
  }
}
