package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.runtime.CoordinatorBudget;
import dev.odradek.coordinator.runtime.CoordinatorContext;
import dev.odradek.coordinator.runtime.CoordinatorRuntime;
import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.coordinator.transaction.TransactionMetadata;
import dev.odradek.coordinator.transaction.TransactionRecord;
import dev.odradek.coordinator.transaction.TransactionStateMachine;
import dev.odradek.coordinator.transaction.TxnTransition;
import dev.odradek.metadata.ClusterListener;
import dev.odradek.metadata.cluster.ClusterSnapshot;
import dev.odradek.metadata.cluster.Topic;
import dev.odradek.platform.Clock;
import dev.odradek.platform.Futures;
import dev.odradek.protocol.ErrorCode;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The entry point for requests about transactional ids. It finds the partition of {@code
 * __transaction_state} that holds an id, and runs the request in that partition's {@link
 * TransactionShard}. {@link TransactionStateMachine} explains the protocol.
 *
 * <p>While a transaction's markers are being written, Kafka responds to its producer with {@code
 * CONCURRENT_TRANSACTIONS}, and the producer backs off. Here the request waits for a short time
 * instead, and is then run again.
 */
public final class TransactionCoordinator implements ClusterListener {
  private final CoordinatorRuntime<TransactionRecord, TransactionShard> runtime;
  private final Clock clock;

  public TransactionCoordinator(CoordinatorContext context, TransactionContext txnContext) {
    clock = context.clock();
    var budget =
        new CoordinatorBudget(
            context.heapBytes() / 16,
            "transactional ids and open transactions",
            "Use fewer ids",
            clock);
    runtime =
        new CoordinatorRuntime<>(
            Topic.TRANSACTION_STATE,
            context,
            budget,
            shardRuntime -> new TransactionShard(shardRuntime, txnContext, budget));
  }

  @Override
  public void onChange(ClusterSnapshot snapshot) {
    runtime.onChange(snapshot);
  }

  public boolean coordinates(String id) {
    return runtime.coordinates(id);
  }

  public CompletableFuture<TxnTransition> submit(
      String id, Function<TransactionStateMachine, TxnTransition> event) {
    return submit(id, event, false);
  }

  /**
   * Checks that the producer may write, for a partition leader that verifies a transaction's first
   * write. The check appends nothing, so no failed append would reveal that another broker has
   * taken over and ended the transaction. The coordinator therefore confirms its leadership first.
   */
  public CompletableFuture<TxnTransition> verify(String id, ProducerIdAndEpoch producer) {
    return submit(id, stateMachine -> stateMachine.verifyProducer(producer), true);
  }

  private CompletableFuture<TxnTransition> submit(
      String id,
      Function<TransactionStateMachine, TxnTransition> event,
      boolean mustConfirmLeadership) {
    long waitUntilMs = clock.monotonicMs() + CoordinatorRuntime.MAX_WAIT_MS;
    return runtime.withShard(
        runtime.partitionFor(id),
        TxnTransition::rejected,
        shard -> runAndAwaitMarkers(shard, id, event, mustConfirmLeadership, waitUntilMs));
  }

  /**
   * Runs the event and, if the transaction is then prepared, waits for its markers. EndTxn waits
   * too, so that consumers can read the transaction's records as soon as the producer has the
   * response.
   */
  private CompletableFuture<TxnTransition> runAndAwaitMarkers(
      TransactionShard shard,
      String id,
      Function<TransactionStateMachine, TxnTransition> event,
      boolean mustConfirmLeadership,
      long waitUntilMs) {
    TransactionShard.Outcome outcome = shard.run(id, event);
    TxnTransition transition = outcome.transition();
    // Most errors are fatal to a producer, so the leadership is confirmed before one is sent. A
    // deposed coordinator may merely have missed what its successor stored.
    boolean isRejected =
        transition.error() != NONE && transition.error() != CONCURRENT_TRANSACTIONS;
    if (isRejected || !transition.transaction().state().isPrepared()) {
      return shard.whenCommitted(transition, mustConfirmLeadership || isRejected);
    }
    return Futures.within(waitUntilMs - clock.monotonicMs(), clock, outcome.completed(), false)
        .thenCompose(
            isCompleted -> {
              if (!isCompleted) {
                return shard.whenCommitted(transition, false);
              }
              return transition.error() == NONE
                  ? completedFuture(transition)
                  : runAndAwaitMarkers(shard, id, event, mustConfirmLeadership, waitUntilMs);
            });
  }

  /** Returns the id's current state, without waiting for markers that are being written. */
  public CompletableFuture<TxnTransition> describe(String id) {
    return runtime.withShard(
        runtime.partitionFor(id),
        TxnTransition::rejected,
        shard ->
            shard.whenCommitted(
                shard.run(id, stateMachine -> stateMachine.unchanged(NONE)).transition(), false));
  }

  /**
   * Waits briefly for shards that are loading. The result is {@code NONE}, or {@code
   * COORDINATOR_LOAD_IN_PROGRESS} if one has not finished.
   */
  public CompletableFuture<ErrorCode> whenAllLoaded() {
    return runtime.whenAllLoaded();
  }

  public SortedMap<String, TransactionMetadata> all() {
    SortedMap<String, TransactionMetadata> all = new TreeMap<>();
    runtime.loadedShards().forEach(shard -> all.putAll(shard.all()));
    return all;
  }

  public void expireIdsIdleFor(long idleMs) {
    runtime
        .loadedShards()
        .forEach(
            shard ->
                shard
                    .all()
                    .keySet()
                    .forEach(
                        id -> shard.run(id, stateMachine -> stateMachine.expireIfIdleFor(idleMs))));
  }

  public void close() {
    runtime.close();
  }
}
