package dev.odradek.server.lab;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.server.broker.BrokerComponents;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The brokers of a test cluster. Every change to them goes through {@link #change}, which returns
 * only when the metadata has stopped changing, so a test need not poll for the cluster's reaction.
 */
public final class TestBrokers {
  /** One broker's reaction to the metadata can trigger another's, but such chains are short. */
  private static final int MAX_PROPAGATION_ROUNDS = 10;

  private static final Logger LOG = LoggerFactory.getLogger(TestBrokers.class);

  private final List<TestBroker> all = new ArrayList<>();
  private final ClusterExecutor clusterExecutor;
  private volatile boolean isClosed;
  private volatile @Nullable String fatalError;

  TestBrokers(ClusterExecutor clusterExecutor) {
    this.clusterExecutor = clusterExecutor;
  }

  void start(TestClusterEnvironment environment, int count) {
    IntStream.range(0, count)
        .forEach(
            index -> all.add(new TestBroker(environment.firstBrokerId + index, environment, this)));
    // All brokers register before any serves. Otherwise the first would find the partitions of the
    // others offline.
    all.forEach(TestBroker::join);
    all.forEach(TestBroker::serve);
    awaitMetadataPropagation();
  }

  public void requireOpen() {
    if (isClosed) {
      throw ClusterExecutor.closedException();
    }
    if (fatalError != null) {
      throw new IllegalStateException(fatalError);
    }
  }

  /**
   * Records that a broker has failed by itself, and stops it. A test must not continue as if
   * nothing had happened, so every later call except the close throws.
   */
  void onFatalError(String reason, Runnable stopBroker) {
    fatalError = reason;
    clusterExecutor.runLater(stopBroker);
  }

  public List<TestBroker> all() {
    requireOpen();
    return List.copyOf(all);
  }

  public TestBroker get(int id) {
    requireOpen();
    return all.stream()
        .filter(broker -> broker.id() == id)
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "There is no broker %d. The ids are %s."
                        .formatted(id, all.stream().map(TestBroker::id).toList())));
  }

  List<BrokerIncarnation> responsive() {
    return all().stream().map(TestBroker::responsive).filter(Objects::nonNull).toList();
  }

  /** Unlike the other methods, this one never throws, so the brokers' own threads may call it. */
  Stream<BrokerComponents> responsiveComponents() {
    return all.stream()
        .map(TestBroker::responsive)
        .filter(Objects::nonNull)
        .map(each -> each.components);
  }

  BrokerIncarnation anyResponsive() {
    return responsive().stream()
        .findFirst()
        .orElseThrow(() -> new UnavailableException("Every broker is down or paused"));
  }

  ClusterSnapshot snapshot() {
    return anyResponsive().snapshot();
  }

  /**
   * Runs an action while no other thread starts, stops or pauses a broker, and then waits until
   * every responsive broker has seen its effects.
   */
  void change(Runnable action) {
    clusterExecutor.run(
        () -> {
          action.run();
          awaitMetadataPropagation();
        });
  }

  /** Queues a change that nobody waits for. If it throws, the test's next call does. */
  void changeLater(Runnable action) {
    clusterExecutor.runLater(
        () -> {
          try {
            change(action);
          } catch (RuntimeException e) {
            if (!isClosed && fatalError == null) {
              LOG.error("A change of the test cluster failed", e);
              fatalError = "A change of the test cluster failed: " + e;
            }
          }
        });
  }

  /** Runs an action while no broker starts, stops or pauses. */
  void read(Runnable reading) {
    clusterExecutor.run(reading);
  }

  /**
   * Like {@link #read(Runnable)}, so that chaos cannot take a broker away halfway through a query.
   */
  public <T> T query(Supplier<T> query) {
    List<T> result = new ArrayList<>(1);
    read(() -> result.add(query.get()));
    return result.get(0);
  }

  private void awaitMetadataPropagation() {
    List<ClusterSnapshot> previous = List.of();
    for (int round = 0; round < MAX_PROPAGATION_ROUNDS; round++) {
      responsive().forEach(BrokerIncarnation::awaitSoleIsrLeaders);
      List<ClusterSnapshot> next =
          responsive().stream()
              .map(
                  incarnation ->
                      incarnation.components.cluster().change((store, snapshot) -> snapshot).join())
              .toList();
      if (next.equals(previous)) {
        return;
      }
      previous = next;
    }
  }

  /**
   * Freezes all brokers before it closes any. None sees another stop, so the ISRs are still
   * complete at the next start.
   */
  void close() {
    isClosed = true;
    all.stream().filter(TestBroker::isRunning).forEach(broker -> broker.running().freeze());
    all.forEach(TestBroker::close);
  }
}
