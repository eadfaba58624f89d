package dev.odradek.server;

import static dev.odradek.server.settings.BrokerConfigKeys.CONTROLLER_QUORUM_SHARED;
import static dev.odradek.server.settings.BrokerConfigKeys.DEFAULT_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerConfigKeys.OFFSETS_TOPIC_REPLICATION_FACTOR;
import static dev.odradek.server.settings.BrokerConfigKeys.TRANSACTION_STATE_LOG_REPLICATION_FACTOR;
import static java.util.Objects.requireNonNullElseGet;

import dev.odradek.log.store.DataFolder;
import dev.odradek.log.store.DataFolders;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.layout.TreeRoot;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.zookeeper.Voter;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.security.QuorumSecurity;
import dev.odradek.server.security.ZooKeeperLogin;
import dev.odradek.server.settings.BrokerConfigKeys;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Quorum;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that one process runs: a broker or several, a voter of the controller quorum, or one of each.
 */
public final class Station implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Station.class);

  private final Disk disk = new LocalDisk();
  private final Teardown teardown = new Teardown();
  private final CompletableFuture<String> failed = new CompletableFuture<>();

  private final BrokerSettings settings;
  private List<Broker> brokers = List.of();
  private @Nullable Endpoint voter;
  private @Nullable URI link;

  private Station(Map<String, String> asked) {

    var undecided = new BrokerSettings(asked);
    if (Quorum.isUndecided(undecided)) {
      var decided = new HashMap<>(asked);
      decided.put(CONTROLLER_QUORUM_SHARED.name(), String.valueOf(expectsOthers(undecided)));
      settings = new BrokerSettings(decided);
    } else {
      settings = undecided;
    }
  }

  /** Returns once it serves, or throws {@link StartupException} with nothing left open. */
  public static Station start(Map<String, String> settings, int brokers) {
    var station = new Station(settings);
    return station.attempt(
        () -> brokers > 1 ? station.startSeveral(settings, brokers) : station.startNode());
  }

  /** For brokers that have been started in some other way. */
  public static Station around(
      Map<String, String> settings, List<Broker> brokers, URI link, AutoCloseable owner) {
    var station = new Station(settings);
    station.teardown.add(owner);
    station.brokers = brokers;
    station.link = link;
    return station;
  }

  /** See {@link MetadataMove}. A voter runs for as long as that takes. */
  public static String moveMetadata(Map<String, String> settings) {
    try (var station = new Station(settings)) {
      return station.attempt(
          () -> {
            station.startVoter();
            return MetadataMove.run(station.settings);
          });
    }
  }

  private <T> T attempt(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      teardown.run();
      throw Broker.explained(e, settings);
    }
  }

  /** With one voter, a folder that has been used says more than the settings do. */
  private boolean expectsOthers(BrokerSettings undecided) {
    return !hasOwnMetadata(undecided)
        && (undecided.quorum() != null
            || disk.exists(Quorum.folder(undecided))
            || Stream.of(
                    DEFAULT_REPLICATION_FACTOR,
                    OFFSETS_TOPIC_REPLICATION_FACTOR,
                    TRANSACTION_STATE_LOG_REPLICATION_FACTOR)
                .anyMatch(factor -> undecided.isSet(factor) && undecided.get(factor) > 1));
  }

  private boolean hasOwnMetadata(BrokerSettings of) {
    return new DataFolders(disk, of.dataFolders()).hasMetadata();
  }

  private Station startSeveral(Map<String, String> asked, int count) {
    return run(teardown.keep(LocalCluster.start(asked, count)).brokers());
  }

  private Station startNode() throws IOException {
    Quorum quorum = settings.quorum();
    if (settings.isSet(BrokerConfigKeys.PROCESS_ROLES)
        && !settings.isSet(BrokerConfigKeys.ZOOKEEPER_CONNECT)
        && !hasOwnMetadata(settings)) {
      Quorum.requireSoleVoterIsSelf(settings);
    }
    startVoter();
    if (!settings.isBroker()) {
      settings.warnings(false).forEach(LOG::warn);
      awaitCluster();
      return this;
    }
    if (quorum != null
        && voter != null
        && quorum.voters().size() == 1
        && hasOwnMetadata(settings)) {
      MetadataMove.run(settings);
      LOG.info("The metadata is now in the controller quorum, so other brokers can join");
    }
    return run(List.of(teardown.keep(Broker.start(settings))));
  }

  private Station run(List<Broker> started) {
    brokers = started;
    link = brokers.get(0).link().orElse(null);
    brokers.forEach(broker -> broker.whenFailed().thenAccept(failed::complete));
    return this;
  }

  private void startVoter() throws IOException {
    Quorum quorum = settings.quorum();
    if (quorum == null) {
      return;
    }
    for (Path folder : settings.allFolders()) {
      DataFolder.refuseIfForeign(disk, folder);
    }
    QuorumSecurity security = QuorumSecurity.of(quorum);
    if (quorum.isVoter()) {
      Voter.Place place = quorum.place(security.tls(), security.login());
      Path folder = Quorum.folder(settings);
      teardown.keep(DataFolder.lock(disk, folder));
      Voter own = teardown.keep(new Voter(place, disk, folder));
      own.whenFailed().thenAccept(failed::complete);
      own.awaitMetadata(quorum.ensemble().connectTimeoutMs());
      voter = place.bound();
    }
    if (!quorum.isVoter() || quorum.voters().size() > 1) {
      LOG.info("Waiting for a majority of the voters at {}", quorum.ensemble().servers());
    }
  }

  private void awaitCluster() {
    try (var clock = new SystemClock();
        MetadataStore store = ZooKeeperLogin.connect(settings, clock)) {
      var founding = Founding.of(settings, disk);
      founding.contribute(
          store, requireNonNullElseGet(TreeRoot.clusterId(store), () -> founding.found(store)));
    }
  }

  public BrokerSettings settings() {
    return settings;
  }

  /** None on a node that is only a controller. */
  public List<Broker> brokers() {
    return brokers;
  }

  /** Its console, if it has one. */
  public Optional<URI> link() {
    return Optional.ofNullable(link);
  }

  /** Where its voter listens, if it has one. */
  public Optional<Endpoint> voter() {
    return Optional.ofNullable(voter);
  }

  /** Completes with the reason, if it cannot go on. */
  public CompletableFuture<String> whenFailed() {
    return failed;
  }

  @Override
  public void close() {
    teardown.run();
  }
}
