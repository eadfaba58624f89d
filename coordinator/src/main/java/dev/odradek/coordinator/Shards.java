package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Placement;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import dev.odradek.protocol.TopicPartition;
import dev.odradek.protocol.Uuid;
import dev.odradek.protocol.wire.MalformedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shards of one internal topic that this broker leads, as leaderships come and go.
 *
 * <p>A shard that fails, in its load or later, may no longer match its log. It is closed, and a new
 * one is loaded in its place.
 */
final class Shards<S extends Shard> {
  /** Waiting this long is quicker for a client than an error and its back-off. */
  static final long HOLD_MS = 500;

  private static final long RELOAD_AFTER_FAILED_LOAD_MS = 10_000;
  private static final long RELOAD_AFTER_FAILED_STEP_MS = 1000;
  private static final Logger LOG = LoggerFactory.getLogger(Shards.class);

  /** Makes a shard, which calls {@code onFailure}, with no lock held, if a step of it throws. */
  interface Maker<S> {
    S make(CoordinatorLog log, int leaderEpoch, Consumer<Throwable> onFailure);
  }

  /** One leadership of a partition. A topic that is made again counts its epochs from 0. */
  private record Term(
      TopicPartition partition, Uuid topicId, int leaderEpoch, CoordinatorLog log) {}

  /** Its future gives NONE once the shard can be used. */
  private record Held<S>(S shard, Term term, CompletableFuture<ErrorCode> loaded) {}

  private final String topicName;
  private final Premises premises;
  private final Budget budget;
  private final Maker<S> maker;
  private final Map<Integer, Held<S>> byPartition = new ConcurrentHashMap<>();
  private final Alarms reloads;
  private volatile @Nullable Topic topic;

  Shards(String topicName, Premises premises, Budget budget, Maker<S> maker) {
    this.budget = budget;
    this.topicName = topicName;
    this.premises = premises;
    this.maker = maker;
    reloads = new Alarms(premises.clock(), index -> reload(Integer.parseInt(index)));
  }

  void follow(ClusterSnapshot snapshot) {
    Topic now = snapshot.topic(topicName);
    topic = now;
    Map.copyOf(byPartition)
        .forEach(
            (index, held) -> {
              Placement placement = snapshot.partition(topicName, index);
              if (placement == null
                  || placement.leadership().epoch() != held.term().leaderEpoch()
                  || !snapshot.idOf(topicName).equals(held.term().topicId())) {
                giveUp(index);
              }
            });
    List<Placement> partitions = now == null ? List.of() : now.partitions();
    budget.setShare(
        partitions.stream()
            .filter(each -> each.leadership().leader() == premises.brokerId())
            .count(),
        partitions.stream().filter(each -> each.replicas().contains(premises.brokerId())).count());
    for (Placement each : partitions) {
      if (each.leadership().leader() == premises.brokerId()
          && !byPartition.containsKey(each.index())) {
        takeOver(
            new TopicPartition(topicName, each.index()),
            snapshot.idOf(topicName),
            each.leadership().epoch());
      }
    }
  }

  private void takeOver(TopicPartition partition, Uuid topicId, int leaderEpoch) {
    CoordinatorLog log = premises.logs().open(partition, leaderEpoch);
    if (log != null) {
      Held<S> held = newShard(new Term(partition, topicId, leaderEpoch, log));
      byPartition.put(partition.partition(), held);
      load(held);
    }
  }

  private Held<S> newShard(Term term) {
    var loaded = new CompletableFuture<ErrorCode>();
    return new Held<>(
        maker.make(term.log(), term.leaderEpoch(), cause -> takeOffline(term, loaded, cause)),
        term,
        loaded);
  }

  private void load(Held<S> held) {
    held.term()
        .log()
        .whenReadable()
        .thenComposeAsync(readable -> read(held.shard()), premises.background())
        .whenComplete(
            (done, failure) -> {
              if (failure == null) {
                held.loaded().complete(NONE);
              } else {
                takeOffline(
                    held.term(), held.loaded(), requireNonNullElse(failure.getCause(), failure));
              }
            });
  }

  private static CompletableFuture<Void> read(Shard shard) {
    try {
      return shard.load();
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** The future of its load tells the shard from its successors, which this leaves alone. */
  @SuppressWarnings("ReferenceEquality") // Each shard has a future of its own.
  private void takeOffline(Term term, CompletableFuture<ErrorCode> loaded, Throwable cause) {
    int index = term.partition().partition();
    Held<S> held = byPartition.get(index);
    if (held == null
        || held.loaded() != loaded
        || !byPartition.replace(
            index,
            held,
            new Held<>(held.shard(), term, completedFuture(COORDINATOR_NOT_AVAILABLE)))) {
      return;
    }
    boolean wasLoading = loaded.complete(COORDINATOR_NOT_AVAILABLE);
    reloads.ringBy(
        String.valueOf(index),
        premises.clock().monotonicMs()
            + (wasLoading ? RELOAD_AFTER_FAILED_LOAD_MS : RELOAD_AFTER_FAILED_STEP_MS));
    held.shard().close();
    if (cause instanceof IOException || cause instanceof MalformedException) {
      LOG.error(
          "What {} holds is offline until it can be read: {}", term.partition(), cause.toString());
    } else {
      LOG.error(
          "The coordinator of {} failed in leader epoch {}. What it holds is offline until it has been loaded again",
          term.partition(),
          term.leaderEpoch(),
          cause);
    }
  }

  /** The cause may pass, as a lack of file handles does. */
  private void reload(int index) {
    Held<S> failed = byPartition.get(index);
    if (failed != null && failed.loaded().getNow(NONE) == COORDINATOR_NOT_AVAILABLE) {
      Held<S> held = newShard(failed.term());
      if (byPartition.replace(index, failed, held)) {
        load(held);
      }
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
    reloads.cancel(String.valueOf(partition));
    if (held != null) {
      held.shard().close();
      held.loaded().complete(NOT_COORDINATOR);
    }
  }

  void close() {
    List.copyOf(byPartition.keySet()).forEach(this::giveUp);
  }
}
