package dev.odradek.server.lab;

import dev.odradek.metadata.cluster.Endpoint;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.message.ApiKey;
import dev.odradek.replica.Partition;
import dev.odradek.server.config.BrokerConfig;
import dev.odradek.server.lab.fault.FaultInjectingDisk;
import dev.odradek.server.lab.fault.PortReservation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One broker of a test cluster, across all of its incarnations. It keeps the same ports and disk
 * through restarts. A method returns once the other brokers have reacted, and throws {@link
 * IllegalStateException} if it does not fit the broker's state.
 */
public final class TestBroker {
  private final int id;
  private final TestClusterEnvironment environment;
  private final TestBrokers brokers;
  private final FaultInjectingDisk disk;
  private final PortReservation reservedPorts = new PortReservation();
  private final Set<TestBroker> unreachable = ConcurrentHashMap.newKeySet();
  private volatile List<Endpoint> boundEndpoints = List.of();
  private volatile List<Endpoint> advertisedEndpoints = List.of();
  private volatile @Nullable BrokerIncarnation incarnation;
  private volatile boolean isStalled;

  TestBroker(int id, TestClusterEnvironment environment, TestBrokers brokers) {
    this.id = id;
    this.environment = environment;
    this.brokers = brokers;
    disk = new FaultInjectingDisk(environment.isDurable);
  }

  public int id() {
    return id;
  }

  public String address() {
    return advertisedEndpoints.get(0).address();
  }

  public boolean isRunning() {
    return incarnation != null;
  }

  /** Returns the current incarnation, or null while the broker is down or paused. */
  @Nullable BrokerIncarnation responsive() {
    BrokerIncarnation current = incarnation;
    return current == null || current.pauseGate.isPaused() ? null : current;
  }

  BrokerIncarnation running() {
    BrokerIncarnation current = incarnation;
    if (current == null) {
      throw new IllegalStateException("Broker " + id + " is not running. Restart it first.");
    }
    return current;
  }

  void join() {
    BrokerConfig config =
        boundEndpoints.isEmpty()
            ? environment.configOf(id)
            : environment.configOf(id, boundEndpoints);
    reservedPorts.close();
    var next =
        new BrokerIncarnation(
            environment, config, disk, this::canReach, brokers::responsiveComponents);
    List<Endpoint> endpoints = next.broker.endpoints();
    boundEndpoints = endpoints;
    advertisedEndpoints =
        IntStream.range(0, endpoints.size())
            .mapToObj(i -> config.listeners().get(i).published(endpoints.get(i).port()))
            .toList();
    incarnation = next;
    next.broker
        .whenFailed()
        .thenAccept(reason -> brokers.onFatalError(reason, () -> killIfCurrent(next)));
  }

  private void killIfCurrent(BrokerIncarnation failed) {
    if (failed.equals(incarnation)) {
      endIncarnation(BrokerIncarnation::kill);
    }
  }

  void serve() {
    try {
      running().broker.serve();
      // Reserve producer ids at once. On a disk that a test fills later, a producer then fails at
      // its records, and not at InitProducerId.
      running().components.producerIds().whenAvailable().join();
    } catch (RuntimeException e) {
      incarnation = null;
      throw e;
    }
  }

  /**
   * Returns this broker's replica of the partition, or null if it has none or a fault keeps it from
   * fetching from the leader.
   */
  @Nullable Partition activeFollower(TestBroker leader, TopicPartition name) {
    BrokerIncarnation current = responsive();
    return current == null || isStalled || unreachable.contains(leader)
        ? null
        : current.components.replicas().find(name);
  }

  private boolean canReach(int port, ApiKey api) {
    return !(isStalled && (api == ApiKey.FETCH || api == ApiKey.LIST_OFFSETS))
        && unreachable.stream()
            .flatMap(other -> other.advertisedEndpoints.stream())
            .noneMatch(each -> each.port() == port);
  }

  public void kill(boolean losesUnflushed) {
    brokers.change(
        () -> {
          endIncarnation(BrokerIncarnation::kill);
          if (losesUnflushed) {
            try {
              disk.loseUnflushedRecords();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        });
  }

  public void stop() {
    brokers.change(
        () -> {
          running().resume();
          running().broker.controlledShutdown();
          endIncarnation(BrokerIncarnation::close);
        });
  }

  private void endIncarnation(Consumer<BrokerIncarnation> shutdown) {
    BrokerIncarnation last = running();
    incarnation = null;
    shutdown.accept(last);
    isStalled = false;
    boundEndpoints.forEach(each -> reservedPorts.reserve(each.port()));
  }

  public void restart() {
    brokers.change(
        () -> {
          if (isRunning()) {
            stop();
          }
          join();
          serve();
        });
  }

  public void pause() {
    brokers.change(
        () -> {
          if (!running().pauseGate.isPaused()) {
            running().pause();
          }
        });
  }

  /**
   * Stops the broker's replicas from fetching from their leaders. Everything else keeps working.
   */
  public void stall() {
    brokers.change(
        () -> {
          running();
          isStalled = true;
        });
  }

  /** Ends both a pause and a stall. */
  public void resume() {
    brokers.change(
        () -> {
          isStalled = false;
          running().resume();
        });
  }

  public void setDiskFull(boolean isFull) {
    brokers.change(() -> disk.setFull(isFull));
  }

  /**
   * Cuts or heals the network between two brokers, in both directions. A cut lasts through
   * restarts.
   */
  public void setLinkCut(TestBroker other, boolean isCut) {
    if (other.id == id) {
      throw new IllegalArgumentException(
          "Broker " + id + " has no link to itself. Name two brokers.");
    }
    brokers.change(
        () -> {
          setUnreachable(other, isCut);
          other.setUnreachable(this, isCut);
        });
  }

  private void setUnreachable(TestBroker other, boolean isCut) {
    if (isCut) {
      unreachable.add(other);
    } else if (unreachable.remove(other) && isRunning()) {
      running().pauseGate.recheck();
    }
  }

  boolean isHealthy() {
    return responsive() != null && !isStalled && !disk.isFull() && unreachable.isEmpty();
  }

  /** Ends every fault, and starts the broker if it is down. */
  void endFaults() {
    disk.setFull(false);
    unreachable.clear();
    isStalled = false;
    if (isRunning()) {
      running().resume();
    } else {
      join();
      serve();
    }
  }

  void close() {
    disk.setFull(false);
    if (isRunning()) {
      endIncarnation(environment.isDurable ? BrokerIncarnation::close : BrokerIncarnation::kill);
    }
    reservedPorts.close();
  }

  @Override
  public String toString() {
    return "broker %d at %s: %s%s%s"
        .formatted(
            id,
            address(),
            !isRunning()
                ? "down"
                : responsive() == null ? "paused" : isStalled ? "stalled" : "running",
            disk.isFull() ? ", disk full" : "",
            unreachable.isEmpty()
                ? ""
                : ", cut off from " + unreachable.stream().map(TestBroker::id).sorted().toList());
  }
}
