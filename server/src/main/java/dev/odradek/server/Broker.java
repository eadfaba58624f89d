package dev.odradek.server;

import static java.util.Objects.requireNonNull;

import dev.odradek.log.store.DataFolder;
import dev.odradek.log.store.ReservingDisk;
import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.metadata.settings.InvalidSettingException;
import dev.odradek.metadata.store.MetadataStore;
import dev.odradek.metadata.store.StoreException;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import dev.odradek.platform.SystemClock;
import dev.odradek.server.desk.Desk;
import dev.odradek.server.http.ConsoleMounts;
import dev.odradek.server.http.HttpListener;
import dev.odradek.server.http.HttpMount;
import dev.odradek.server.http.Venue;
import dev.odradek.server.network.Census;
import dev.odradek.server.network.NetworkSettings;
import dev.odradek.server.network.PeerConnections;
import dev.odradek.server.network.Service;
import dev.odradek.server.network.SocketServer;
import dev.odradek.server.security.Door;
import dev.odradek.server.security.Doors;
import dev.odradek.server.security.Passport;
import dev.odradek.server.settings.BrokerConfigKeys;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.HttpSettings;
import dev.odradek.server.settings.Listener;
import dev.odradek.server.traffic.TopicMeters;
import dev.odradek.server.traffic.Traffic;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running broker. Any number can live in a JVM, and each closes completely. */
public final class Broker implements AutoCloseable, Venue {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private static final String STOPPING = "It is stopping.";

  private final BrokerSettings settings;
  private final Clock clock;
  private final Teardown teardown;
  private final List<Endpoint> bound = new ArrayList<>();
  private final SocketServer network;
  private final Census census;
  private final Doors doors;
  private final Seat seat;
  private final Core core;
  private final @Nullable HttpListener http;

  /** Why it does not serve, unless it does. */
  private volatile @Nullable String absence = "It is waiting for its metadata.";

  private Broker(
      BrokerSettings settings,
      Fittings fittings,
      @Nullable Supplier<MetadataStore> shared,
      Teardown teardown)
      throws IOException {
    this.settings = settings;
    clock = fittings.clock();
    this.teardown = teardown;
    boolean isAlone = shared == null && settings.ensemble() == null;
    doors = teardown.keep(new Doors(settings, clock));
    Passport passport = isAlone ? null : doors.passport();
    settings.warnings(isAlone).forEach(LOG::warn);
    census = new Census(settings, fittings.allowance().connections(), clock);
    // Now, so that a busy port is reported before a folder is made or recovered.
    NetworkSettings networkSettings = PartSettings.ofNetwork(settings);
    network = teardown.keep(new SocketServer(networkSettings, doors));
    List<Endpoint> published = new ArrayList<>();
    for (Listener listener : settings.listeners()) {
      Endpoint endpoint = network.bind(listener.bound());
      bound.add(endpoint);
      published.add(listener.published(endpoint.port()));
    }
    HttpSettings httpSettings = settings.http();
    http = httpSettings == null ? null : teardown.keep(new HttpListener(httpSettings, this, clock));
    var peers =
        teardown.keep(
            new PeerConnections(networkSettings.threads(), () -> requireNonNull(passport), clock));
    Disk disk =
        fittings.keepsReserve()
            ? teardown.keep(new ReservingDisk(fittings.disk(), settings.dataFolders(), clock))
            : fittings.disk();
    Machine machine =
        Machine.withThreads(fittings, disk, peers, new FaultHandler(settings.nodeId()));
    seat = Seat.take(settings, machine, shared, teardown);
    doors.enrolUsers(seat.store());
    absence = "It is opening its logs.";
    boolean hasMetrics = settings.get(BrokerConfigKeys.METRICS_ENABLE);
    core =
        new Core(
            settings,
            machine,
            seat,
            new Frontage(
                List.copyOf(published),
                doors,
                census,
                new Traffic(hasMetrics, clock),
                new TopicMeters(hasMetrics),
                fittings.pose()),
            teardown);
    // Again, because requests and responses must end before what serves them.
    teardown.add(peers);
    teardown.add(network);
    teardown.add(seat.store()); // Before the port closes, or the others would take it for a death.
    teardown.add(core::freeze);
    absence = "It is joining its cluster.";
    core.join();
  }

  /** Returns once the broker serves, or throws {@link StartupException} with nothing left open. */
  public static Broker start(Map<String, String> settings) {
    return start(new BrokerSettings(settings));
  }

  static Broker start(BrokerSettings checked) {
    var teardown = new Teardown();
    var fittings = Fittings.plain(teardown.keep(new SystemClock()), 1);
    return join(checked, fittings, null, teardown).serve();
  }

  public static Broker start(Map<String, String> settings, Disk disk, Clock clock) {
    return join(new BrokerSettings(settings), Fittings.on(disk, clock), null).serve();
  }

  /** The first half of a start: the broker is registered, but takes up no role. */
  public static Broker join(
      BrokerSettings settings, Fittings fittings, @Nullable Supplier<MetadataStore> shared) {
    return join(settings, fittings, shared, new Teardown());
  }

  private static Broker join(
      BrokerSettings settings,
      Fittings fittings,
      @Nullable Supplier<MetadataStore> shared,
      Teardown teardown) {

    try {
      return new Broker(settings, fittings, shared, teardown);
    } catch (IOException | RuntimeException e) {
      teardown.run();
      throw explained(e, settings);
    }
  }

  public Broker serve() {
    try {
      Service service = core.follow().join();
      doors.requireStoredKeys();
      network.serve(service, census, clock);
      absence = null;
      core.whenFailed().thenAccept(reason -> absence = reason);
      return this;
    } catch (RuntimeException e) {
      teardown.run();
      throw explained(e, settings);
    }
  }

  static RuntimeException explained(Exception failure, BrokerSettings settings) {
    Throwable cause =
        failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
    if (cause instanceof InvalidSettingException) {
      return new StartupException(requireNonNull(cause.getMessage()), cause);
    }
    if (cause instanceof StoreException) {
      cause =
          cause.getCause() instanceof IOException io
              ? io
              : new StartupException(cause.getMessage() + ". Start again once it is well.", cause);
    }
    return cause instanceof IOException io
        ? DataFolder.unusable(settings.dataFolders().get(0), io)
        : cause instanceof RuntimeException unchecked
            ? unchecked
            : new IllegalStateException(cause);
  }

  public int id() {
    return settings.nodeId();
  }

  /** Where the broker listens, with the ports that it got. */
  public List<Endpoint> endpoints() {
    return List.copyOf(bound);
  }

  public int port() {
    return bound.get(0).port();
  }

  /** The one that holds the metadata comes first. */
  public List<Path> dataFolders() {
    return seat.folders().paths();
  }

  /**
   * Completes with the reason, if another process takes this broker's id or a fault leaves it unfit
   * to go on. It then leads nothing, and its owner has to stop it.
   */
  public CompletableFuture<String> whenFailed() {
    return core.whenFailed();
  }

  /** Stops reacting to the cluster, so that it hands nothing over when it is closed. */
  public void freeze() {
    core.freeze();
  }

  /** Returns once other brokers have taken over what they can. */
  public void handOver() {
    absence = STOPPING;
    core.handOver().join();
  }

  /** Its console, if it has one. */
  public Optional<URI> link() {
    return Optional.ofNullable(http).map(HttpListener::link);
  }

  @Override
  public @Nullable String absence() {
    return absence;
  }

  @Override
  public Door door(String listener) {
    return doors.of(listener);
  }

  @Override
  public List<HttpMount> mounts() {
    return ConsoleMounts.of(this::desk, List.of());
  }

  public Desk desk() {
    return core.desk();
  }

  public Insides insides() {
    return core.insides();
  }

  /** Frees what the broker holds, but hands nothing over and syncs no log. */
  public synchronized void kill() {
    absence = STOPPING;
    core.skipCleanUp();
    teardown.run();
  }

  /** Hands its partitions over, stops serving, syncs every log and frees the folder. */
  @Override
  public synchronized void close() {
    handOver();
    teardown.run();
  }
}
