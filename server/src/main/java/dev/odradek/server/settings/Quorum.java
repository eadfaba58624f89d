package dev.odradek.server.settings;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.BrokerConfigKeys.ADVERTISED_LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.CONTROLLER_LISTENER_NAMES;
import static dev.odradek.server.settings.BrokerConfigKeys.CONTROLLER_QUORUM_BOOTSTRAP_SERVERS;
import static dev.odradek.server.settings.BrokerConfigKeys.CONTROLLER_QUORUM_SHARED;
import static dev.odradek.server.settings.BrokerConfigKeys.CONTROLLER_QUORUM_VOTERS;
import static dev.odradek.server.settings.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.METADATA_LOG_DIR;
import static dev.odradek.server.settings.BrokerConfigKeys.PROCESS_ROLES;
import static dev.odradek.server.settings.BrokerConfigKeys.ZOOKEEPER_CONNECT;
import static dev.odradek.server.settings.BrokerConfigKeys.ZOOKEEPER_CONNECTION_TIMEOUT_MS;
import static dev.odradek.server.settings.BrokerConfigKeys.ZOOKEEPER_SESSION_TIMEOUT_MS;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.zookeeper.Ensemble;
import dev.odradek.metadata.zookeeper.Protection;
import dev.odradek.metadata.zookeeper.QuorumLogin;
import dev.odradek.metadata.zookeeper.Voter;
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
 * What the settings of Kafka's KRaft come to, where they ask for more than one node.
 *
 * @param key the setting that names the voters
 * @param voters in the same order on every node
 * @param ids theirs in that order, if the setting gives them
 */
public record Quorum(
    BrokerSettings settings, String key, List<Endpoint> voters, List<Integer> ids) {
  private static final Pattern VOTER =
      Pattern.compile("(?:(\\d{1,9})\\s*@\\s*)?(?:[\\w-]+://)?([^@]*)");
  private static final int HIGHEST_PORT = 0xffff - Collections.max(Voter.Place.PEER_PORT_STEPS);
  private static final int MAX_VOTERS = 15;

  /** Voters start at different times, and the first has to outwait the last. */
  private static final int PATIENCE_MS = 120_000;

  private static ConfigKey<List<String>> source(BrokerSettings settings) {
    return settings.get(CONTROLLER_QUORUM_VOTERS).isEmpty()
        ? CONTROLLER_QUORUM_BOOTSTRAP_SERVERS
        : CONTROLLER_QUORUM_VOTERS;
  }

  /** Whether the settings name one voter, and leave open whether the broker is alone. */
  public static boolean isUndecided(BrokerSettings settings) {
    return settings.get(source(settings)).size() == 1
        && settings.isBroker()
        && !settings.isSet(ZOOKEEPER_CONNECT)
        && !settings.isSet(CONTROLLER_QUORUM_SHARED);
  }

  /**
   * For a node that takes itself for the sole voter. Were it another, each would found a cluster of
   * its own.
   */
  public static void requireSoleVoterIsSelf(BrokerSettings settings) {
    List<String> entries = settings.get(source(settings));
    Matcher form =
        VOTER.matcher(
            entries.size() == 1 && settings.get(PROCESS_ROLES).contains("controller")
                ? entries.get(0)
                : "@");
    Endpoint voter =
        form.matches() && !String.valueOf(settings.nodeId()).equals(form.group(1))
            ? endpoint(form.group(2))
            : null;
    if (voter != null && !isThisMachine(voter).orElse(form.group(1) == null)) {
      throw notAmongVoters(settings);
    }
  }

  private static StartupException notAmongVoters(BrokerSettings settings) {
    return new StartupException(
        "process.roles makes node %d a controller, but it is not in %s. Name all controllers there, on every node, or check node.id."
            .formatted(settings.nodeId(), source(settings).name()));
  }

  /** Null if the node has a ZooKeeper, or runs alone. */
  static @Nullable Quorum in(BrokerSettings settings) {
    ConfigKey<List<String>> source = source(settings);
    List<String> entries = settings.get(source);
    boolean isShared =
        settings.isSet(CONTROLLER_QUORUM_SHARED)
            ? settings.get(CONTROLLER_QUORUM_SHARED)
            : entries.size() == 1 && settings.get(PROCESS_ROLES).equals(List.of("broker"));
    if (!isShared && entries.size() < 2 && settings.isBroker()) {
      return null;
    }
    if (settings.isSet(ZOOKEEPER_CONNECT)) {
      if (entries.size() < 2 && settings.isBroker()) {
        return null;
      }
      throw new InvalidSettingException(
          "zookeeper.connect names a ZooKeeper, but process.roles or %s asks for a quorum of voters. Remove one or the other."
              .formatted(source.name()));
    }
    if (entries.isEmpty() || entries.size() > MAX_VOTERS) {
      throw new InvalidSettingException(
          "A cluster without ZooKeeper needs from 1 to %d voters. Name them in controller.quorum.voters, as in 1@one:9093,2@two:9093,3@three:9093."
              .formatted(MAX_VOTERS));
    }
    return parse(settings, source, entries);
  }

  private static Quorum parse(
      BrokerSettings settings, ConfigKey<List<String>> source, List<String> entries) {
    boolean hasIds = source.equals(CONTROLLER_QUORUM_VOTERS);
    SortedMap<Integer, Endpoint> byId = new TreeMap<>();
    for (String entry : entries.stream().sorted(String.CASE_INSENSITIVE_ORDER).toList()) {
      Matcher form = VOTER.matcher(entry);
      Endpoint voter =
          form.matches() && hasIds == (form.group(1) != null) ? endpoint(form.group(2)) : null;
      if (voter == null
          || byId.containsValue(voter)
          || byId.put(hasIds ? Integer.parseInt(form.group(1)) : byId.size(), voter) != null) {
        throw new InvalidSettingException(
            "Invalid value %s in %s: it must be %shost:port, named once, with a port from 1 to %d."
                .formatted(quote(entry), source.name(), hasIds ? "id@" : "", HIGHEST_PORT));
      }
    }
    return new Quorum(
        settings,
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

  public Ensemble ensemble() {
    return new Ensemble(
        key,
        voters.stream().map(Endpoint::address).collect(joining(",")),
        "",
        settings.get(ZOOKEEPER_SESSION_TIMEOUT_MS),
        settings.isSet(ZOOKEEPER_CONNECTION_TIMEOUT_MS)
            ? settings.get(ZOOKEEPER_CONNECTION_TIMEOUT_MS)
            : PATIENCE_MS,
        Protection.OPEN);
  }

  public String listener() {
    return settings.get(CONTROLLER_LISTENER_NAMES).stream()
        .findFirst()
        .orElse("CONTROLLER")
        .toUpperCase(Locale.ROOT);
  }

  public SecurityProtocol protocol() {
    return protocolOf(listener());
  }

  /** The listener need not be one of this node's. */
  public SecurityProtocol protocolOf(String listener) {
    boolean isNamedForOne =
        Stream.of(SecurityProtocol.values()).anyMatch(each -> each.name().equals(listener));
    return isNamedForOne || Listener.protocolsIn(settings).containsKey(listener)
        ? Listener.protocolOf(listener, settings)
        : SecurityProtocol.PLAINTEXT;
  }

  /** A node that is only a controller knows it only if its file names it. */
  public String interBrokerListener() {
    if (settings.isBroker()) {
      return settings.interBrokerListener();
    }
    return Stream.of(
            settings.find(BrokerConfigKeys.INTER_BROKER_LISTENER_NAME),
            settings.find(SecurityConfigKeys.SECURITY_INTER_BROKER_PROTOCOL))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("PLAINTEXT")
        .toUpperCase(Locale.ROOT);
  }

  public boolean isVoter() {
    List<String> roles = settings.get(PROCESS_ROLES);
    return roles.isEmpty() ? ids.contains(settings.nodeId()) : roles.contains("controller");
  }

  /** For a voter. It may ask a name server. */
  public Voter.Place place(Map<String, String> tls, QuorumLogin login) {
    int index =
        voters.size() == 1 ? 0 : ids.isEmpty() ? indexByAddress() : ids.indexOf(settings.nodeId());
    if (index < 0) {
      throw notAmongVoters(settings);
    }
    Endpoint self = voters.get(index);
    Endpoint bound = own(LISTENERS).orElse(self);
    for (Listener other : settings.listeners()) {
      if (Voter.Place.PEER_PORT_STEPS.contains(other.bound().port() - self.port())) {
        throw new StartupException(
            "%s in listeners has a port that the voter needs, as it lies 1000 or 2000 above %d. Move one of them."
                .formatted(other.bound(), self.port()));
      }
    }
    return new Voter.Place(voters, index, bound, tls, login);
  }

  private Optional<Endpoint> own(ConfigKey<List<String>> setting) {
    return Optional.ofNullable(Listener.named(settings, setting).get(listener()));
  }

  private int indexByAddress() {
    Optional<Endpoint> told = own(ADVERTISED_LISTENERS).or(() -> own(LISTENERS));
    String host =
        told.filter(each -> !each.isWildcard()).map(Endpoint::host).orElseGet(Listener::hostName);
    List<Endpoint> candidates =
        voters.stream()
            .filter(voter -> told.isEmpty() || voter.port() == told.get().port())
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

  /** Empty if its name does not resolve, as that of a container does not before it runs. */
  private static Optional<Boolean> isThisMachine(Endpoint voter) {
    try {
      InetAddress address = InetAddress.getByName(voter.host());
      return Optional.of(
          address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Where a voter keeps its share of the metadata. */
  public static Path folder(BrokerSettings settings) {
    return (settings.isSet(METADATA_LOG_DIR)
            ? settings.folders(METADATA_LOG_DIR)
            : settings.dataFolders())
        .get(0)
        .resolve("quorum");
  }
}
