package dev.odradek.server.lab;

import static dev.odradek.server.settings.BrokerConfigKeys.ADVERTISED_HOST_NAME;
import static dev.odradek.server.settings.BrokerConfigKeys.CONTROLLER_QUORUM_SHARED;
import static dev.odradek.server.settings.BrokerConfigKeys.HOST_NAME;
import static dev.odradek.server.settings.BrokerConfigKeys.LISTENERS;
import static dev.odradek.server.settings.BrokerConfigKeys.LOG_DIR;
import static dev.odradek.server.settings.BrokerConfigKeys.LOG_DIRS;
import static dev.odradek.server.settings.BrokerConfigKeys.OFFSETS_TOPIC_NUM_PARTITIONS;
import static dev.odradek.server.settings.BrokerConfigKeys.PORT;
import static dev.odradek.server.settings.BrokerConfigKeys.TRANSACTION_STATE_LOG_NUM_PARTITIONS;
import static java.util.stream.Collectors.joining;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.controller.Registrar;
import dev.odradek.metadata.layout.Standing;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.Write;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.Allowance;
import dev.odradek.server.LocalSecurity;
import dev.odradek.server.SharedHome;
import dev.odradek.server.api.Release;
import dev.odradek.server.lab.fault.BreakableDisk;
import dev.odradek.server.lab.fault.MovableClock;
import dev.odradek.server.lab.rule.Refusals;
import dev.odradek.server.lab.rule.RuleBook;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.Listener;
import dev.odradek.server.settings.SecurityConfigKeys;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What outlasts the lives of a lab's brokers: folders, settings, clocks and rules. */
final class Site implements AutoCloseable {
  final SystemClock realClock = new SystemClock();
  final MovableClock clock = new MovableClock(realClock);
  final RuleBook rules = new RuleBook();
  final Refusals refusals = new Refusals();
  final Release release;
  final Allowance allowance;

  /** Whether the data outlives the lab, and so is worth syncing. */
  final boolean isDurable;

  private final List<Integer> ports;
  private final Map<String, String> settings;
  private final Map<String, String> clientSettings = new HashMap<>();
  private @Nullable Path temporaryFolder;
  private @Nullable SharedHome home;

  Site(Plan plan) {
    release = plan.release;
    allowance = Allowance.ofOneAmong(plan.brokers);
    ports = plan.ports;
    isDurable = plan.hasAny(LOG_DIRS, LOG_DIR);
    settings = new HashMap<>(plan.settings);
    if (!plan.hasAny(PORT, HOST_NAME, ADVERTISED_HOST_NAME)) {
      settings.putIfAbsent(LISTENERS.name(), "PLAINTEXT://localhost:0");
    }
    settings.putIfAbsent(OFFSETS_TOPIC_NUM_PARTITIONS.name(), String.valueOf(plan.brokers));
    settings.putIfAbsent(TRANSACTION_STATE_LOG_NUM_PARTITIONS.name(), String.valueOf(plan.brokers));
  }

  void open(Plan plan) {
    if (!ports.isEmpty() && ports.size() != plan.brokers) {
      throw new StartupException(
          "The ports %s do not fit %d brokers. Give one for each.".formatted(ports, plan.brokers));
    }
    // Settings that were copied from a KRaft file may name a voter.
    if (settings.keySet().stream()
        .anyMatch(key -> key.matches("controller\\.quorum\\..*|process\\.roles"))) {
      settings.putIfAbsent(CONTROLLER_QUORUM_SHARED.name(), "false");
      if (new BrokerSettings(settings).quorum() != null) {
        throw new StartupException(
            "An embedded cluster needs no voters. Remove process.roles and controller.quorum.*.");
      }
    }
    if (!isDurable) {
      try {
        temporaryFolder = LocalDisk.newTemporaryFolder();
      } catch (IOException e) {
        throw new StartupException(
            "Could not make a temporary folder ("
                + e
                + "). Check java.io.tmpdir, or give a data folder.",
            e);
      }
      settings.put(LOG_DIRS.name(), temporaryFolder.toString());
    }
    if (isDurable) {
      requireFolderFor(plan.brokers);
    }
    LocalSecurity security = plan.security();
    if (security.isAsked()) {
      clientSettings.putAll(security.clientSettings(settings));
      settings.putAll(security.applyTo(settings, plan.brokers));
      settings.remove(SecurityConfigKeys.SECURITY_INTER_BROKER_PROTOCOL.name());
    }
    if (plan.brokers > 1) {
      home = new SharedHome(settings, plan.brokers, new BreakableDisk(isDurable));
    }
  }

  private void requireFolderFor(int brokers) {
    Path folder = new BrokerSettings(settings).dataFolders().get(0);
    if (brokers == 1
        ? SharedHome.isOfSeveralBrokers(new LocalDisk(), folder)
        : SharedHome.isOfOneBroker(new LocalDisk(), folder)) {
      throw new StartupException(
          "The data folder %s is that of %s. Nothing was changed. Start as many brokers as it had, or choose another folder."
              .formatted(folder, brokers == 1 ? "several brokers" : "a single broker"));
    }
  }

  /** What a Java client needs, but for the address. */
  Map<String, String> clientSettings() {
    return new HashMap<>(clientSettings);
  }

  BrokerSettings settingsOf(int id) {
    var own = new BrokerSettings(textsOf(id));
    if (ports.isEmpty()) {
      return own;
    }
    List<Endpoint> endpoints =
        new ArrayList<>(own.listeners().stream().map(Listener::bound).toList());
    endpoints.set(0, endpoints.get(0).at(ports.get(id - 1)));
    return settingsOf(id, endpoints);
  }

  BrokerSettings settingsOf(int id, List<Endpoint> endpoints) {
    Map<String, String> own = textsOf(id);
    own.put(LISTENERS.name(), endpoints.stream().map(Endpoint::toString).collect(joining(",")));
    return new BrokerSettings(own);
  }

  private Map<String, String> textsOf(int id) {
    return home == null ? new HashMap<>(settings) : home.settingsOf(id);
  }

  /** Null for one broker, which has a store to itself. */
  @Nullable Supplier<MetadataStore> sessions() {
    return home == null ? null : home::newSession;
  }

  /** Does to a silent broker what the end of its ZooKeeper session would. */
  void endSession(int id, int epoch) {
    inSharedStore(store -> Registrar.fence(store, id, epoch));
  }

  /** Has another broker be the controller, if this one is. */
  void depose(int id) {
    inSharedStore(
        store -> {
          List<Write> writes = Standing.read(store, id).leaveOffice();
          if (!writes.isEmpty()) {
            store.write(writes);
          }
        });
  }

  private void inSharedStore(Consumer<MetadataStore> change) {
    if (home != null) {
      try (MetadataStore store = home.newSession()) {
        change.accept(store);
      }
    }
  }

  @Override
  public void close() {
    realClock.close();
    if (home != null) {
      home.close();
    }
    if (temporaryFolder != null) {
      try {
        new LocalDisk().deleteTree(temporaryFolder);
      } catch (IOException e) {
        throw new UncheckedIOException("Could not delete " + temporaryFolder, e);
      }
    }
  }
}
