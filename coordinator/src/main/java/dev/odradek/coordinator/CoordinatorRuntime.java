package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.odradek.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.odradek.protocol.ErrorCode.NONE;
import static dev.odradek.protocol.ErrorCode.NOT_COORDINATOR;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.PartitionRegistration;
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
final class CoordinatorRuntime<S extends CoordinatorShard> {
  /** Waiting this long is quicker for a client than an error and its back-off. */
  static final long MAX_WAIT_MS = 500;

  private static final long RELOAD_AFTER_FAILED_LOAD_MS = 10_000;
  private static final long RELOAD_AFTER_FAILED_STEP_MS = 1000;
  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorRuntime.class);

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
  private final CoordinatorContext context;
  private final CoordinatorBudget budget;
  private final Maker<S> maker;
  private final Map<Integer, Held<S>> byPartition = new ConcurrentHashMap<>();
  private final CoordinatorTimer reloads;
  private volatile @Nullable Topic topic;

  CoordinatorRuntime(
      String topicName, CoordinatorContext context, CoordinatorBudget budget, Maker<S> maker) {
    this.budget = budget;
    this.topicName = topicName;
    this.context = context;
    this.maker = maker;
    reloads = new CoordinatorTimer(context.clock(), index -> reload(Integer.parseInt(index)));
  }

  void onChange(ClusterSnapshot snapshot) {
    Topic now = snapshot.topic(topicName);
    topic = now;
    Map.copyOf(byPartition)
        .forEach(
            (index, held) -> {
              PartitionRegistration partitionRegistration = snapshot.partition(topicName, index);
              if (partitionRegistration == null
                  || partitionRegistration.leaderAndIsr().leaderEpoch() != held.term().leaderEpoch()
                  || !snapshot.topicId(topicName).equals(held.term().topicId())) {
                giveUp(index);
              }
            });
    List<PartitionRegistration> partitions = now == null ? List.of() : now.partitions();
    budget.setShare(
        partitions.stream()
            .filter(each -> each.leaderAndIsr().leader() == context.brokerId())
            .count(),
        partitions.stream().filter(each -> each.replicas().contains(context.brokerId())).count());
    for (PartitionRegistration each : partitions) {
      if (each.leaderAndIsr().leader() == context.brokerId()
          && !byPartition.containsKey(each.index())) {
        takeOver(
            new TopicPartition(topicName, each.index()),
            snapshot.topicId(topicName),
            each.leaderAndIsr().leaderEpoch());
      }
    }
  }

  private void takeOver(TopicPartition partition, Uuid topicId, int leaderEpoch) {
    CoordinatorLog log = context.logs().open(partition, leaderEpoch);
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
        .thenComposeAsync(readable -> read(held.shard()), context.background())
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

  private static CompletableFuture<Void> read(CoordinatorShard shard) {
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
    reloads.scheduleNoLaterThan(
        String.valueOf(index),
        context.clock().monotonicMs()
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
  int partitionFor(String key) {
    Topic now = topic;
    return now == null ? -1 : now.partitionFor(key).index();
  }

  boolean coordinates(String key) {
    return byPartition.containsKey(partitionFor(key));
  }

  /** Those that are loading too. */
  Stream<S> all() {
    return byPartition.values().stream().map(Held::shard);
  }

  /** Gives the action its shard, waiting briefly for a load. */
  <R> CompletableFuture<R> withShard(
      int partition,
      Function<ErrorCode, R> errorResponse,
      Function<S, CompletableFuture<R>> action) {
    Held<S> held = byPartition.get(partition);
    return held == null
        ? completedFuture(errorResponse.apply(NOT_COORDINATOR))
        : whenLoaded(held)
            .thenCompose(
                error ->
                    error == NONE
                        ? action.apply(held.shard())
                        : completedFuture(errorResponse.apply(error)));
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
    return Futures.within(
        MAX_WAIT_MS, context.clock(), held.loaded(), COORDINATOR_LOAD_IN_PROGRESS);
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
