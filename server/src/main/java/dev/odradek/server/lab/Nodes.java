package dev.odradek.server.lab;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A lab's brokers, and the cluster as those that are awake see it. */
public final class Nodes {
  /** One broker's reaction can set off another's, but never for long. */
  private static final int MAX_SETTLING_ROUNDS = 10;

  private final List<Node> all = new ArrayList<>();
  private final Steward steward;
  private volatile boolean isClosed;
  private volatile @Nullable String fault;

  Nodes(Steward steward) {
    this.steward = steward;
  }

  void start(Site site, int count) {
    IntStream.rangeClosed(1, count).forEach(id -> all.add(new Node(id, site, this)));
    // All are registered before any acts, or the first would find the others' partitions offline.
    all.forEach(Node::join);
    all.forEach(Node::serve);
    settle();
  }

  public void requireOpen() {
    if (isClosed) {
      throw Steward.closed();
    }
    if (fault != null) {
      throw new IllegalStateException(fault);
    }
  }

  /** A test must not go on as if nothing had happened, so every call but the close fails. */
  void noteFault(String reason, Runnable stopBroker) {
    fault = reason;
    steward.runLater(stopBroker);
  }

  public List<Node> all() {
    requireOpen();
    return List.copyOf(all);
  }

  public Node get(int id) {
    requireOpen();
    if (id < 1 || id > all.size()) {
      throw new IllegalArgumentException(
          "There is no broker %d. The ids are %s."
              .formatted(id, all.stream().map(Node::id).toList()));
    }
    return all.get(id - 1);
  }

  List<Life> awake() {
    return all().stream().map(Node::awake).filter(Objects::nonNull).toList();
  }

  Life anyAwake() {
    return awake().stream()
        .findFirst()
        .orElseThrow(() -> new UnavailableException("Every broker is down or paused"));
  }

  ClusterSnapshot snapshot() {
    return anyAwake().snapshot();
  }

  /** Runs while no broker starts, stops or pauses, and then lets all of them hear of it. */
  void change(Runnable action) {
    steward.run(
        () -> {
          action.run();
          settle();
        });
  }

  /** Runs while no broker starts, stops or pauses. */
  void look(Runnable reading) {
    steward.run(reading);
  }

  private void settle() {
    List<ClusterSnapshot> seen = List.of();
    for (int round = 0; round < MAX_SETTLING_ROUNDS; round++) {
      awake().forEach(Life::awaitLoneLeaders);
      List<ClusterSnapshot> next =
          awake().stream()
              .map(life -> life.insides.cluster().change((store, snapshot) -> snapshot).join())
              .toList();
      if (next.equals(seen)) {
        return;
      }
      seen = next;
    }
  }

  /** None hears of another's stop, so all are still in sync at the next start. */
  void close() {
    isClosed = true;
    all.stream().filter(Node::isRunning).forEach(node -> node.running().silence());
    all.forEach(Node::close);
  }
}
