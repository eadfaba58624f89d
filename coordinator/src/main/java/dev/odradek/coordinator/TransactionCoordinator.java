package dev.odradek.coordinator;

import static dev.odradek.protocol.ErrorCode.CONCURRENT_TRANSACTIONS;
import static dev.odradek.protocol.ErrorCode.NONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.odradek.coordinator.transaction.ProducerIdAndEpoch;
import dev.odradek.coordinator.transaction.TransactionMetadata;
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
 * Brings each transactional id's requests to the shard that holds it.
 *
 * <p>Where a client would be told to wait for markers, its request waits instead, for a short time.
 */
public final class TransactionCoordinator implements ClusterListener {
  private final CoordinatorRuntime<TransactionShard> runtime;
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
            (log, epoch, onFailure) ->
                new TransactionShard(log, epoch, txnContext, context.clock(), budget, onFailure));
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
   * It changes nothing, so no write would show that another broker has taken over and ended the
   * transaction.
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
   * Whoever has ended a transaction waits too, so that readers see its records once it is answered.
   */
  private CompletableFuture<TxnTransition> runAndAwaitMarkers(
      TransactionShard shard,
      String id,
      Function<TransactionStateMachine, TxnTransition> event,
      boolean mustConfirmLeadership,
      long waitUntilMs) {
    TransactionShard.Outcome outcome = shard.run(id, event);
    TxnTransition transition = outcome.transition();
    // Most refusals end a producer, so none may come from a coordinator that has been deposed and
    // has merely missed what its successor stored.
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

  /** The id as it stands, even if its markers are on their way. */
  public CompletableFuture<TxnTransition> describe(String id) {
    return runtime.withShard(
        runtime.partitionFor(id),
        TxnTransition::rejected,
        shard ->
            shard.whenCommitted(
                shard.run(id, stateMachine -> stateMachine.unchanged(NONE)).transition(), false));
  }

  /** Waits briefly until no shard is loading, and gives NONE if it comes to that. */
  public CompletableFuture<ErrorCode> whenAllLoaded() {
    return runtime.whenAllLoaded();
  }

  public SortedMap<String, TransactionMetadata> all() {
    SortedMap<String, TransactionMetadata> all = new TreeMap<>();
    runtime.all().forEach(shard -> all.putAll(shard.all()));
    return all;
  }

  public void expireIdsIdleFor(long idleMs) {
    runtime
        .all()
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
