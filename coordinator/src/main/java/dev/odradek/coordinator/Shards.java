package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The shards of one internal topic that this broker leads, as leaderships come and go. */
final class Shards<S extends Shard> {
  /** Waiting this long is quicker for a client than an error and its back-off. */
  static final long HOLD_MS = 500;

  private static final long RELOAD_MS = 10_000;
  private static final Logger LOG = LoggerFactory.getLogger(Shards.class);

  /** Its future gives NONE once the shard can be used. */
  private record Held<S>(S shard, int leaderEpoch, CompletableFuture<ErrorCode> loaded) {}

  private final String topicName;
  private final Premises premises;
  private final BiFunction<CoordinatorLog, Integer, S> maker;
  private final Map<Integer, Held<S>> byPartition = new ConcurrentHashMap<>();
  private volatile @Nullable Topic topic;

  /** The maker is given a log and its leader epoch. */
  Shards(String topicName, Premises premises, BiFunction<CoordinatorLog, Integer, S> maker) {
    this.topicName = topicName;
    this.premises = premises;
    this.maker = maker;
  }

  void follow(ClusterSnapshot snapshot) {
    Topic now = snapshot.topic(topicName);
    topic = now;
    Map.copyOf(byPartition)
        .forEach(
            (index, held) -> {
              Placement placement = snapshot.partition(topicName, index);
              if (placement == null || placement.leadership().epoch() != held.leaderEpoch()) {
                giveUp(index);
              }
            });
    for (Placement each : now == null ? List.<Placement>of() : now.partitions()) {
      if (each.leadership().leader() == premises.brokerId()
          && !byPartition.containsKey(each.index())) {
        takeOver(new TopicPartition(topicName, each.index()), each.leadership().epoch());
      }
    }
  }

  private void takeOver(TopicPartition partition, int leaderEpoch) {
    CoordinatorLog log = premises.logs().open(partition, leaderEpoch);
    if (log != null) {
      var held = new Held<>(maker.apply(log, leaderEpoch), leaderEpoch, new CompletableFuture<>());
      byPartition.put(partition.partition(), held);
      log.whenReadable().thenRunAsync(() -> load(partition, held), premises.background());
    }
  }

  private void load(TopicPartition partition, Held<S> held) {
    try {
      held.shard().load();
      held.loaded().complete(NONE);
    } catch (IOException | MalformedException e) {
      if (held.loaded().complete(COORDINATOR_NOT_AVAILABLE)) {
        LOG.error("What {} holds is offline until it can be read: {}", partition, e.toString());
        premises.clock().schedule(RELOAD_MS, () -> reload(partition, held));
      }
    }
  }

  /** The cause may pass, as a lack of file handles does. */
  private void reload(TopicPartition partition, Held<S> failed) {
    var held = new Held<>(failed.shard(), failed.leaderEpoch(), new CompletableFuture<>());
    if (byPartition.replace(partition.partition(), failed, held)) {
      premises.background().execute(() -> load(partition, held));
    }
  }

  /** The partition that holds the key, or -1 if the topic has yet to be made. */
  int homeOf(String key) {
    Topic now = topic;
    return now == null ? -1 : now.homeOf(key).index();
  }

  boolean holds(String key) {
    return byPartition.containsKey(homeOf(key));
  }

  /** Those that are loading too. */
  Stream<S> all() {
    return byPartition.values().stream().map(Held::shard);
  }

  /** Gives the action its shard, waiting briefly for a load. */
  <R> CompletableFuture<R> use(
      int partition, Function<ErrorCode, R> refusal, Function<S, CompletableFuture<R>> action) {
    Held<S> held = byPartition.get(partition);
    return held == null
        ? completedFuture(refusal.apply(NOT_COORDINATOR))
        : whenLoaded(held)
            .thenCompose(
                error ->
                    error == NONE
                        ? action.apply(held.shard())
                        : completedFuture(refusal.apply(error)));
  }

  /** Waits briefly until none is loading, and gives NONE if it comes to that. */
  CompletableFuture<ErrorCode> whenAllLoaded() {
    return Futures.all(byPartition.values().stream().map(this::whenLoaded).toList())
        .thenApply(
            errors ->
                errors.contains(COORDINATOR_LOAD_IN_PROGRESS)
                    ? COORDINATOR_LOAD_IN_PROGRESS
                    : NONE);
  }

  private CompletableFuture<ErrorCode> whenLoaded(Held<S> held) {
    return Futures.within(HOLD_MS, premises.clock(), held.loaded(), COORDINATOR_LOAD_IN_PROGRESS);
  }

  private void giveUp(int partition) {
    Held<S> held = byPartition.remove(partition);
    if (held != null) {
      held.shard().close();
      held.loaded().complete(NOT_COORDINATOR);
    }
  }

  void close() {
    List.copyOf(byPartition.keySet()).forEach(this::giveUp);
  }
}
