package dev.odradek.server.lab;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A lab's brokers, and the cluster as those that are awake see it. */
public final class TestBrokers {
  /** One broker's reaction can set off another's, but never for long. */
  private static final int MAX_PROPAGATION_ROUNDS = 10;

  private final List<TestBroker> all = new ArrayList<>();
  private final ClusterExecutor clusterExecutor;
  private volatile boolean isClosed;
  private volatile @Nullable String fatalError;

  TestBrokers(ClusterExecutor clusterExecutor) {
    this.clusterExecutor = clusterExecutor;
  }

  void start(TestClusterEnvironment environment, int count) {
    IntStream.rangeClosed(1, count).forEach(id -> all.add(new TestBroker(id, environment, this)));
    // All are registered before any acts, or the first would find the others' partitions offline.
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

  /** A test must not go on as if nothing had happened, so every call but the close fails. */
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
    if (id < 1 || id > all.size()) {
      throw new IllegalArgumentException(
          "There is no broker %d. The ids are %s."
              .formatted(id, all.stream().map(TestBroker::id).toList()));
    }
    return all.get(id - 1);
  }

  List<BrokerIncarnation> responsive() {
    return all().stream().map(TestBroker::responsive).filter(Objects::nonNull).toList();
  }

  BrokerIncarnation anyResponsive() {
    return responsive().stream()
        .findFirst()
        .orElseThrow(() -> new UnavailableException("Every broker is down or paused"));
  }

  ClusterSnapshot snapshot() {
    return anyResponsive().snapshot();
  }

  /** Runs while no broker starts, stops or pauses, and then lets all of them hear of it. */
  void change(Runnable action) {
    clusterExecutor.run(
        () -> {
          action.run();
          awaitMetadataPropagation();
        });
  }

  /** Runs while no broker starts, stops or pauses. */
  void read(Runnable reading) {
    clusterExecutor.run(reading);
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

  /** None hears of another's stop, so all are still in sync at the next start. */
  void close() {
    isClosed = true;
    all.stream().filter(TestBroker::isRunning).forEach(broker -> broker.running().freeze());
    all.forEach(TestBroker::close);
  }
}
